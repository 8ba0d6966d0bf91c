package filter_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/filter"
)

func TestAStoredVerdictGivesTheSameTargetsAndHeading(t *testing.T) {
	deep := "https://" + strings.Repeat("www.google.com/amp/s/", 10) + "evil.test/"
	m := lure(anchor(badLink, "a") + anchor("HTTP://Bit.ly/x", "b") + anchor(deep, "c") + anchor("https://town.example/go?url=http://192.0.2.1/", "d"))
	fresh, stored := check(t, m), new(filter.Verdict)
	if text, err := json.Marshal(fresh); err != nil || json.Unmarshal(text, stored) != nil || len(stored.Links) != 5 {
		t.Fatalf("%s: %v", text, err)
	}
	for i := range fresh.Links {
		got, _ := fresh.Links[i].Target()
		if want, _ := stored.Links[i].Target(); got.URL != want.URL || got.Host != want.Host || got.Domain != want.Domain || got.Kind != want.Kind {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got, want := fresh.HeadingOf(nil), stored.HeadingOf(m.Bytes()); !reflect.DeepEqual(got, want) || got.Subject != m.Subject {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

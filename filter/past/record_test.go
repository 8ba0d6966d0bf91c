package past

import (
	"math/rand/v2"
	"reflect"
	"strconv"
	"testing"

	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

const start = 20_000 * Day

func randomRecords(random *rand.Rand) []*Record {
	records := make([]*Record, 1+random.IntN(12))
	for i := range records {
		at := start + Time(random.Int64N(int64(20*Day)))
		records[i] = &Record{Received: once(at), Written: once(at + Day), Opened: at, Habits: []Habit{
			{Kind(random.IntN(int(kinds))), strconv.Itoa(random.IntN(4)), at, at - at%Day, random.IntN(2) == 0},
		}}
	}
	return records
}

func merged(records []*Record) (sum Record) {
	for _, r := range records {
		sum.Merge(r)
	}
	return sum
}

func TestLessonsMergeInAnyOrderAndSurviveStorage(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		records := randomRecords(random)
		want := merged(records)
		random.Shuffle(len(records), reflect.Swapper(records))
		cut := random.IntN(len(records))
		batched := merged([]*Record{new(merged(records[:cut])), new(merged(records[cut:]))})
		data := batched.Encode()
		if got, err := Decode(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, %v, want %+v", got, err, want)
		}
		if _, err := Decode(data[:random.IntN(len(data))]); err == nil {
			t.Fatal("a record that was cut short is read")
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(new(merged(randomRecords(rand.New(rand.NewPCG(1, 2))))).Encode())
	testcost.Fuzz(f, func(t *testing.T, data []byte) {
		if r, err := Decode(data); err != nil && !r.Empty() {
			t.Errorf("a damaged record gives %+v", r)
		}
	})
}

func TestAFloodOfNewHabitsKeepsThoseThatRecur(t *testing.T) {
	r := Record{Habits: []Habit{{Kind: Link, Value: "portal.example", First: start, Last: start + 30*Day}}}
	for i := range 500 {
		r.add(Habit{Kind: Link, Value: strconv.Itoa(i), First: start + 40*Day, Last: start + 40*Day})
	}
	if r.Habit(Link, "portal.example") == nil || len(r.Habits) != room[Link] {
		t.Errorf("it keeps %+v", r.Habits)
	}
}

func TestWhatTrustCosts(t *testing.T) {
	on := func(days ...Time) (a Activity) {
		for _, day := range days {
			a.merge(once(start + day*Day))
		}
		return a
	}
	for name, c := range map[string]struct {
		Record
		settled, trusted bool
	}{
		"many messages in a week":     {Record: Record{Received: on(0, 0, 1, 2, 3, 4, 5, 6, 6)}},
		"three messages in a year":    {Record: Record{Received: on(0, 100, 300)}},
		"a short exchange":            {Record: Record{Received: on(0, 1, 2), Written: on(0, 1, 2)}},
		"weekly mail for a month":     {Record{Received: on(0, 7, 14, 21, 28)}, true, false},
		"answered for over a week":    {Record{Written: on(0, 3, 8)}, true, true},
		"written to unasked":          {Record{Opened: start}, true, true},
		"confirmed since":             {Record: Record{Received: on(0, 7, 14, 28, 31), Opened: start, Released: start, Confirmed: start + 30*Day}},
		"released after confirmation": {Record{Confirmed: start, Released: start + 1}, true, true},
	} {
		if c.Settled() != c.settled || c.Trusted() != c.trusted {
			t.Errorf("%s: settled %v, trusted %v", name, c.Settled(), c.Trusted())
		}
	}
}

func TestUndoTakesBackOneConfirmation(t *testing.T) {
	a := Arrival{Traits: &Traits{From: "a@fennwick.test"}, At: start, Verified: true}
	kept := a.Released(start + 1)
	for i, step := range []struct {
		lesson  Records
		trusted bool
	}{{a.Confirmed(start + 2), false}, {a.Undone(start + 2), true}, {a.Confirmed(start + 3), false}, {a.Confirmed(start + 4), false}, {a.Undone(start + 4), false}} {
		if kept.Merge(step.lesson); kept[Address(a.From)].Trusted() != step.trusted {
			t.Errorf("after step %d: %+v", i, kept[Address(a.From)])
		}
	}
}

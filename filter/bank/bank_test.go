package bank_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/phishgate/phishgate/filter/bank"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

const german, british, american = "DE89370400440532013000", "GB/123456/98765432", "US/021000021/4417123"

var texts = map[string][]string{
	"IBAN: DE89 3704 0044 0532 0130 00 BIC COBADEFF":                    {german},
	"iban de89370400440532013000.":                                      {german},
	"IBANDE89-3704-0044-0532-0130-00":                                   {german},
	"DE89\u00a03704\u200b0044 0532\n0130 00":                            {german},
	"DE89 3704 0044 0532 0130 01":                                       nil,
	"https://example.net/xDE89370400440532013000":                       nil,
	"GB82 WEST 1234 5698 7654 32, sort code 12-34-56, account 98765432": {british},
	"Account number: 98765432\nSort code: 12 34 56":                     {british},
	"Sort code and account: 12-34-56 98765432":                          {british},
	"Routing (ABA) 021000021, Acct # 004417123":                         {american},
	"Routing 021000022, account 4417123":                                nil,
	"Your account 98765432 was opened on 12-03-24":                      nil,
	"NO93 8601 1117 947 or FR14 2004 1010 0505 0001 3M02 606":           {"NO9386011117947", "FR1420041010050500013M02606"},
}

func TestFind(t *testing.T) {
	for text, want := range texts {
		if got := bank.Find(text, 8); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestNoiseAroundAnIBANDoesNotHideIt(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Split("DE|gb|12|345678| |-|\n|sort code|account|é|\xff", "|")
	noise := func() (text string) {
		for range random.IntN(12) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for range 5000 {
		if text := noise() + ": " + german + ", " + noise(); !slices.Contains(bank.Find(text, 8), german) {
			t.Fatalf("not found in %q", text)
		}
	}
}

func FuzzFind(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	testcost.Fuzz(f, func(t *testing.T, text string) {
		if found := bank.Find(text, 2); len(found) > 2 {
			t.Errorf("%q passes the limit", found)
		}
	})
}

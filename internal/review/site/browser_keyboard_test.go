package site_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/phishgate/phishgate/internal/store/quarantine"
	. "github.com/phishgate/phishgate/internal/testkit/teststore"
)

func reviewByKeyboard(t *testing.T, h *host, b browser) {
	for row := 52; row > 0; row-- {
		Hold(t, h.store, Message(fmt.Sprintf("row %d.", row)))
	}
	cursorIsOn := func(row string) {
		t.Helper()
		b.says(".current .open", row)
	}
	b.do(chromedp.Navigate(h.url + "/quarantine"))

	// A question that was cancelled leaves nothing selected.
	b.press("jjjr")
	b.says("h1", "Release “row 3.” to alice@example.com?")
	b.press("n")
	cursorIsOn("row 3.")
	b.press("jjr")
	b.press("y")
	b.says("#notice", "1 message released: “row 5.”")
	cursorIsOn("row 6.")

	// The cursor follows Tab, and with the ticks it outlasts a look at a message.
	b.press("x\t\to")
	b.says("h1", "row 7.")
	b.press("u")
	cursorIsOn("row 7.")
	b.says("#selected", "1 row selected")
	b.press("d")
	b.says("h1", "Delete “row 6.”")
	b.press("y")
	b.says("#selected", "For the marked row")
	b.press("p")
	b.says(".undo", "Confirmed “row 7.”")
	b.press("z")
	b.says(".undo", "Deleted “row 6.”")
	b.press("z")
	Equal(t, "held after undoing both", h.count(quarantine.Held), 51)

	// Words that miss the search box do nothing. Typed slowly they reach a question, which their Enter cancels.
	for _, words := range []string{"dana apple", "apple", "a@"} {
		b.eval(fmt.Sprintf(`[...%q].map((key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true})))`, words))
		time.Sleep(1100 * time.Millisecond)
		Equal(t, "ticks after "+words, b.number("[name=row]:checked"), "0")
	}
	b.do(typeIn("[name=q]", "a"), chromedp.Blur(chromedp.CSS("[name=q]")))
	Equal(t, "the search box", b.eval(`document.querySelector("[name=q]").value`), "a")
	b.do(chromedp.KeyEvent("a"))
	b.await("#selected", "50 rows selected")
	b.press("p")
	b.says("h1", "Confirm 50 messages for alice@example.com as phishing?")
	b.await(":focus", "Cancel")
	b.press("ply\r")
	Equal(t, "held after typing", h.count(quarantine.Held), 51)

	b.press("n")
	b.press("jd")
	Equal(t, "rows after clearing the second page", b.number(".rows > li"), "50")
	b.says("#notice", "1 message deleted: “row 52.”")
}

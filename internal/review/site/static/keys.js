// Keyboard shortcuts. A key presses the element that names it in data-key. Every page also works without scripts.

const help = document.getElementById("shortcuts");
// A letter that is no shortcut means that somebody is typing, and so may the keys just after it.
const typingPause = 1000;
// A decision, or selecting the whole page, waits this long in case its key is the first letter of a word.
const hesitation = 250;
let typedAt = -typingPause;
let waiting = null;

function press(target) {
  waiting = clearTimeout(waiting);
  if (target.matches("textarea, [type=search]")) return target.select();
  // A release cannot be undone, so a key alone never starts one.
  if (target.form?.elements.ask) target.form.elements.ask.value = target.value === "release" ? "1" : "";
  target.click();
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || help?.open) return;
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key.split(" ").includes(event.key));
  if (event.repeat && target && !("repeats" in target.dataset)) return;
  const typing = waiting ? event.key.length === 1 : /^\p{L}$/u.test(event.key) && (!target || event.timeStamp - typedAt < typingPause);
  if (typing) {
    typedAt = event.timeStamp;
    waiting = clearTimeout(waiting);
  } else if (target) {
    event.preventDefault();
    if (target.matches("[name=decision], [name=batch], #page")) waiting = setTimeout(() => press(target), hesitation);
    else press(target);
  }
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-opens=shortcuts]")) help.showModal();
});

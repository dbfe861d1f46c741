// Building the page. Strings only ever become text nodes, so markup in them stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function listSentences(list, sentences) {
  list.replaceChildren(...sentences.map((sentence) => element("li", {}, sentence)));
}

/** Run `action`, and show in `problem` why it failed. A `control` that is busy ignores repeats. */
export async function attempt(problem, action, control) {
  if (control?.ariaDisabled) return;
  control?.setAttribute("aria-disabled", true); // `disabled` would drop the keyboard's focus
  problem.textContent = "";
  try {
    await action();
  } catch (error) {
    if (error.name !== "AbortError") problem.textContent = error.message;
  } finally {
    control?.removeAttribute("aria-disabled");
  }
}

export function onSubmit(form, problem, action) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(problem, action, event.submitter);
  });
}

export function onClick(button, problem, action) {
  button.addEventListener("click", () => attempt(problem, action, button));
}

// The transcript's own work: finding words, keeping them, and correcting a line.

import { $, $$, call, load, setAddress, toast } from "./app.js";

export const box = $("#lines");
export const rows = () => $$("p[data-start]", box);

export function scrollTo(row, isSmooth) {
  const offset = () => row.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
  if (isSmooth && Math.abs(offset()) < box.clientHeight) return box.scrollBy({ top: offset(), behavior: "smooth" });
  // Rows far away have only estimated heights until they are drawn.
  const settle = (times) => {
    box.scrollTop += offset();
    if (times) requestAnimationFrame(() => settle(times - 1));
  };
  settle(3);
}

function rangesOf(words, within) {
  const pattern = new RegExp(words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi");
  return within
    .flatMap((row) => $$("span", row))
    .flatMap(({ firstChild }) => [...firstChild.data.matchAll(pattern)].map((match) => [firstChild, match]))
    .map(([node, { index, 0: found }]) => {
      return new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + found.length });
    });
}

function highlight(name, ranges) {
  if (!CSS.highlights) return;
  const marks = new Highlight();
  for (const range of ranges) marks.add(range);
  CSS.highlights.set(name, marks);
}

let found = [];
let place = 0;
export function find(step) {
  const words = $("#find input").value.trim().normalize();
  if (!step) {
    found = words ? rangesOf(words, rows()) : [];
    const hidden = { spoken: ".translated", translated: ".spoken:not(:last-child)" }[box.dataset.show];
    if (hidden) found = found.filter((each) => !each.startContainer.parentNode.matches(hidden));
    highlight("found", found);
  }
  place = step && found.length ? (place + step + found.length) % found.length : 0;
  $("#find output").value = words && `${found.length && place + 1} / ${found.length}`;
  highlight("chosen", found.slice(place, place + 1));
  setAddress({ find: words });
  return found[place]?.startContainer.parentNode.parentNode;
}

export function showKept() {
  const all = rows();
  for (const row of $$(".is-kept", box)) row.classList.remove("is-kept");
  const ranges = $$(".passage").flatMap((passage) => {
    const { start, end } = passage.dataset;
    const own = all.filter((row) => +row.dataset.start < end - 0.02 && +row.dataset.end > +start + 0.02);
    for (const row of own) row.classList.add("is-kept");
    return rangesOf($("blockquote", passage).textContent, own);
  });
  highlight("kept", ranges);
}

// The selected lines, in the language in which the selection starts, with their selected words.
export function selected() {
  const selection = getSelection();
  const range = selection.rangeCount && selection.getRangeAt(0);
  if (!range || range.collapsed || !box.contains(range.commonAncestorContainer)) return [];
  const pieces = $$("p[data-start] > span", box)
    .filter((span) => range.intersectsNode(span) && span.offsetParent)
    .map((span) => {
      const from = span.firstChild === range.startContainer ? range.startOffset : 0;
      const to = span.firstChild === range.endContainer ? range.endOffset : span === range.endContainer && !range.endOffset ? 0 : undefined;
      return { span, from, to, words: span.textContent.slice(from, to).trim() };
    })
    .filter((piece) => piece.words);
  return pieces.filter((piece) => piece.span.className === pieces[0].span.className);
}

export function closeEditor() {
  if (!$(".editor")) return;
  $(".editor").remove();
  box.focus({ preventScroll: true });
}

function openEditor(template, row) {
  const open = $(".editor textarea");
  if (open && open.value !== open.defaultValue) return void open.focus(); // what was typed is never thrown away
  closeEditor();
  const form = $(template).content.firstElementChild.cloneNode(true);
  row.after(form);
  getSelection().removeAllRanges();
  form.addEventListener("saved", closeEditor);
  requestAnimationFrame(() => form.scrollIntoView({ block: "nearest" }));
  $("textarea", form).focus();
  return form;
}

export function keep(pieces) {
  const [first, last] = [pieces[0], pieces.at(-1)].map((piece) => piece.span.parentNode);
  const form = openEditor("#keeping", last);
  if (!form) return;
  $("blockquote", form).textContent = form.quote.value = pieces.map((piece) => piece.words).join(" ");
  form.at.value = first.dataset.start;
  form.until.value = last.dataset.end;
}

export function correct([{ span, from, to }], videoId) {
  const form = openEditor("#correcting", span.parentNode);
  if (!form) return;
  const [before, path] = [span.textContent, `/api/videos/${videoId}/sentences/${span.parentNode.id}`];
  form.dataset.call = `PUT ${path}`;
  form.words.defaultValue = before;
  form.words.setSelectionRange(from ?? before.length, to ?? before.length);
  form.elements.lang.value = span.lang;
  form.everywhere.parentNode.hidden = span.className === "translated";
  form.addEventListener("saved", async ({ detail: { reply, sent } }) => {
    await renewWords().catch(toast);
    const said = reply.places > 1 ? form.dataset.places.replace("{count}", reply.places) : form.dataset.corrected;
    toast(said, () => call("PUT", path, { ...sent, words: before }).then(renewWords));
  });
}

// Row by row, so that the scroll position stays.
async function renewWords() {
  const page = await load();
  for (const row of rows()) {
    const renewed = page.getElementById(row.id);
    if (renewed && renewed.textContent !== row.textContent) row.replaceChildren(...renewed.childNodes);
  }
  document.dispatchEvent(new CustomEvent("refreshed", { detail: ["lines"] }));
}

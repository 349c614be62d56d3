// The Watch page: keeps the subtitles, the transcript and the saved position in step with the player.

import { $, $$, call, isTyping, mark, on, setAddress, toast } from "./app.js";
import { browserPlayer, noPlayer, youtubePlayer } from "./player.js";
import * as transcript from "./transcript.js";

const TICK_MS = 40;
const SAVE_EVERY_MS = 15000;
const stage = $("#stage");
const video = stage.dataset;
const asked = new URLSearchParams(location.search);
const { box } = transcript;

let [rows, starts, cues] = [[], [], {}];
let current;
let isFollowing = true;
let player = noPlayer(+video.start);

function fail(why) {
  if (!$("#trouble").hidden) return;
  player = noPlayer(player.time());
  $("#screen iframe, #screen video")?.remove();
  $("#trouble").hidden = $(`[data-why=${why}]`).hidden = false;
}

const make = { youtube: youtubePlayer, file: browserPlayer, podcast: browserPlayer }[video.player];
if (make) player = make($("#screen"), video, fail);
else fail(video.player);

// The last of the sorted times that is not after `time`, or -1.
function indexAt(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function draw() {
  const time = player.time() + 0.03; // a player may stop a little short of where it was sent
  for (const line of $("#subtitles").children) {
    const track = cues[line.className];
    const cue = track?.all[indexAt(track.starts, time)];
    const words = cue && time < cue[1] ? cue[2] : "";
    if (line.textContent !== words) line.textContent = words;
  }
  const row = rows[Math.max(indexAt(starts, time), 0)];
  if (row === current) return;
  current?.removeAttribute("aria-current");
  row?.setAttribute("aria-current", "true");
  const isBusy = $(".editor") || !$("#selected").hidden;
  if (row && isFollowing && !isBusy) transcript.scrollTo(row, current && !matchMedia("(prefers-reduced-motion)").matches);
  current = row;
  for (const link of $$("[data-original]")) {
    link.href = link.href.replace(/t=\d+(s?)$/, `t=${Math.floor(time)}$1`);
    if (row && $("span", link)) $("span", link).textContent = $("time", row).textContent;
  }
}

function follow(shouldFollow) {
  isFollowing = shouldFollow;
  $("#follow").hidden = shouldFollow || !current;
  if (shouldFollow && current) transcript.scrollTo(current, true);
}

function seek(seconds) {
  player.seek(seconds);
  player.play();
  setAddress({ t: String(Math.floor(seconds)) });
  isFollowing = $("#follow").hidden = true;
  draw();
}

function show(wanted) {
  const buttons = $$("button[data-show]");
  const chosen = buttons.some((each) => each.dataset.show === wanted) ? wanted : $("#languages").dataset.shown;
  for (const button of buttons) button.ariaPressed = button.dataset.show === chosen;
  stage.dataset.show = box.dataset.show = chosen;
  if (isFollowing && current) transcript.scrollTo(current);
}

function readLines() {
  rows = transcript.rows();
  starts = rows.map((row) => +row.dataset.start);
  const languages = { spoken: "", translated: $(".translated", box)?.lang };
  $("#languages").dataset.shown = languages.translated ? "both" : "spoken";
  box.lang = $("#subtitles").lang = $("#languages").dataset.spoken;
  $("#subtitles .translated").lang = languages.translated ?? "";
  show(new URLSearchParams(location.search).get("show") ?? localStorage.show);
  for (const [name, lang] of Object.entries(languages)) {
    if (lang === undefined || !rows.length) continue;
    const loading = call("GET", `/api/videos/${video.id}/cues?lang=${lang}`);
    loading.then((all) => (cues[name] = { all, starts: all.map((cue) => cue[0]) }), toast);
  }
}

function openTab(name) {
  const wanted = $$(".tab").some((tab) => tab.id === name) ? name : "transcript";
  for (const tab of $$(".tab")) tab.hidden = tab.id !== wanted;
  for (const link of $$("[data-tab]")) link.ariaCurrent = link.dataset.tab === wanted;
  setAddress({ tab: wanted !== "transcript" && wanted });
  if (wanted === "transcript" && isFollowing && current) transcript.scrollTo(current);
}

function find(step) {
  const row = transcript.find(step);
  follow(!row);
  if (row) transcript.scrollTo(row);
}

// Jumping to the end is not watching, so most of it must have been played, now or before.
let [playedS, lastTime, savedAt, isUnsaved] = [+video.resumed, player.time(), 0, false];
function track(isLeaving) {
  const [time, duration, isPlaying] = [player.time(), player.duration(), player.isPlaying()];
  if (isPlaying) playedS += time - lastTime < 5 ? Math.max(time - lastTime, 0) : 0;
  isUnsaved ||= isPlaying;
  lastTime = time;
  if (!isUnsaved || (isPlaying && !isLeaving && Date.now() - savedAt < SAVE_EVERY_MS)) return;
  [savedAt, isUnsaved] = [Date.now(), false];
  const isAtEnd = duration > 0 && time > duration - Math.min(duration / 20, 30);
  setAddress({ t: "" }); // a reload resumes from the saved position
  const watched = (isAtEnd && playedS > duration / 2) || undefined;
  mark(video.id, { position_s: isAtEnd ? 0 : time, watched }).catch(toast);
}

function pieces(kind) {
  const span = current && ($(`.${kind}`, current) ?? $(".spoken", current));
  const chosen = transcript.selected();
  openTab("transcript");
  return chosen.length ? chosen : span && [{ span, words: span.textContent }];
}

function edit(kind, open) {
  const chosen = pieces(kind ?? (box.dataset.show === "translated" ? "translated" : "spoken"));
  if (!chosen) return;
  if (document.fullscreenElement) document.exitFullscreen();
  open(chosen, video.id);
}

const step = (by) => rows.length && seek(starts[Math.min(Math.max(rows.indexOf(current) + by, 0), rows.length - 1)]);
const actions = {
  toggle: () => (player.isPlaying() ? player.pause() : player.play()),
  previous: () => step(-1),
  again: () => step(0),
  next: () => step(1),
  keep: () => edit(null, transcript.keep),
  correct: () => edit(null, transcript.correct),
  translation: () => edit("translated", transcript.correct),
  close: transcript.closeEditor,
  subtitles: () => ($("[data-show][aria-pressed=true] + button") ?? $("button[data-show]"))?.click(),
  fullscreen: () => (document.fullscreenElement ? document.exitFullscreen() : stage.requestFullscreen?.()),
  find() {
    openTab("transcript");
    $("#find input").select();
  },
};
// By the key's place, so that they work with a Korean keyboard too.
const KEYS = {
  ...{ Space: "toggle", KeyA: "previous", KeyS: "again", KeyD: "next", KeyK: "keep", KeyE: "correct" },
  ...{ KeyT: "translation", KeyC: "subtitles", KeyF: "fullscreen", KeyG: "find" },
};

addEventListener("keydown", (event) => {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  if (event.key === "Escape") return event.target.closest(".editor") ? actions.close() : box.focus({ preventScroll: true });
  if (event.key === "Enter" && event.target.matches("#find input")) {
    event.preventDefault();
    return find(event.shiftKey ? -1 : 1);
  }
  if (event.target === box && /^(Arrow|Page|Home|End)/.test(event.key)) follow(false);
  const isItsOwn = event.code === "Space" && event.target.matches("button:focus-visible, summary, video");
  if (!KEYS[event.code] || isTyping(event) || isItsOwn) return;
  event.preventDefault();
  actions[KEYS[event.code]]();
});

on("mousedown", "[data-action], button[data-show]", (_, event) => event.preventDefault()); // keeps the selection, and Space
on("click", "[data-action]", (button) => actions[button.dataset.action]());
on("click", "#follow", () => follow(true));
on("change", "#rate", (select) => player.rate(+select.value));
on("change", ".note", (form) => form.requestSubmit());
on("input", "#find", () => find(0));
on("click", "button[data-show]", (button) => {
  show((localStorage.show = button.dataset.show));
  setAddress({ show: button.dataset.show });
});
on("click", "[data-tab]", (link, event) => {
  event.preventDefault();
  openTab(link.dataset.tab);
});
// After a moment, since the first click of a double one means to select a word.
let clickTimer;
on("click", "#lines p[data-start]", (row) => {
  clearTimeout(clickTimer);
  clickTimer = setTimeout(() => getSelection().isCollapsed && seek(+row.dataset.start), 180);
});
on("click", "#summary a, #kept a", (link, event) => {
  const seconds = link.dataset.seek ?? (link.href.includes(video.id) && link.href.match(/[?&#]t=(\d+)/)?.[1]);
  if (!seconds) return;
  event.preventDefault();
  seek(+seconds);
});
for (const type of ["wheel", "touchmove"]) box.addEventListener(type, () => follow(false), { passive: true });
box.addEventListener("pointerdown", (event) => event.target === box && follow(false)); // its scroll bar

document.addEventListener("selectionchange", () => {
  const [last, menu] = [transcript.selected().at(-1), $("#selected")];
  menu.hidden = !last;
  if (!last) return;
  const [words, panel] = [getSelection().getRangeAt(0), $("#transcript")].map((each) => each.getBoundingClientRect());
  menu.style.top = `${Math.min(words.bottom - panel.top + 6, panel.height - 50)}px`;
});
document.addEventListener("refreshed", ({ detail }) => {
  if (detail.includes("lines")) readLines();
  transcript.showKept();
});
// A click in YouTube's frame takes the keys with it. Tab into it must still work, so only the mouse gives them back.
stage.addEventListener("mouseleave", () => document.activeElement.matches("iframe") && box.focus({ preventScroll: true }));
addEventListener("pagehide", () => track(true));

readLines();
transcript.showKept();
draw();
openTab(asked.get("tab"));
if (($("#find input").value = asked.get("find") ?? "")) find(0);
if (asked.has("t")) player.play();
setInterval(() => {
  if (!document.hidden) draw();
  track(false);
}, TICK_MS);

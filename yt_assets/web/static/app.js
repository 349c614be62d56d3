// What every page does. The server renders all HTML; this makes calls, and swaps in the parts that changed.
//
//   <form data-call="METHOD /path">  sends its fields as JSON, after data-confirm if it has one. Then it says
//                                    data-done, and goes to data-go or renews the ids in data-refresh.
//   <form data-instant="ids">        renews those ids on every input, and keeps the address in step.
//   <div data-poll="ids">            renews itself while it holds a [data-busy], and then those ids.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
export const isTyping = (event) => event.target.matches?.("input, textarea, select");

export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });
}

export async function call(method, path, body) {
  const isFile = body instanceof File;
  const request = { method, keepalive: method === "PATCH", body: isFile ? body : JSON.stringify(body) };
  request.headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  const response = await fetch(path, request).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (!response?.ok) throw new Error(reply?.error ?? document.body.dataset.offline);
  return reply;
}

let toastTimer;
export function toast(message, undo) {
  const box = $("#toast");
  const button = $("button", box);
  const isError = message instanceof Error;
  $("span", box).textContent = isError ? message.message : message;
  box.className = isError ? "shown error" : "shown";
  button.hidden = !undo;
  button.onclick = () => {
    toast("");
    undo().catch(toast);
  };
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast(""), message ? (undo || isError ? 15000 : 3000) : 2 ** 30);
  if (!message) box.className = "";
}

export async function load(isPart) {
  const response = await fetch(location.href, { headers: isPart ? { "X-Part": "true" } : {} }).catch(() => null);
  if (!response) throw new Error(document.body.dataset.offline);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error($("main p", page)?.textContent ?? response.statusText);
  return page;
}

export async function refresh(ids, isPart) {
  const page = await load(isPart);
  const focused = document.activeElement;
  for (const id of ids.split(" ")) {
    const [old, renewed] = [document, page].map((each) => each.getElementById(id));
    if (!old || !renewed || old.innerHTML === renewed.innerHTML) continue;
    const unsaved = $$("textarea[id], input[id]", old).filter((field) => field.value !== field.defaultValue);
    old.replaceChildren(...renewed.childNodes);
    for (const field of unsaved) document.getElementById(field.id)?.replaceWith(field);
  }
  if (!focused.isConnected || document.activeElement !== focused) document.getElementById(focused.id)?.focus();
  document.title = page.title;
  document.dispatchEvent(new CustomEvent("refreshed", { detail: ids.split(" ") }));
}

export function setAddress(changes) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  if (address.href !== location.href) history.replaceState(null, "", address);
}

function confirmed(question, answer) {
  const dialog = $("#confirm");
  $("#question").textContent = question;
  $(".primary", dialog).textContent = answer.trim();
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

function fieldsOf(form) {
  const named = [...form.elements].filter((field) => field.name);
  return Object.fromEntries(named.map((field) => [field.name, field.type === "checkbox" ? field.checked : field.value]));
}

on("submit", "form[data-call]", async (form, event) => {
  event.preventDefault();
  const options = { ...form.dataset, ...event.submitter?.dataset };
  const output = $("output", form);
  if (form.ariaBusy || (options.confirm && !(await confirmed(options.confirm, event.submitter.textContent)))) return;
  form.ariaBusy = "true";
  try {
    const reply = await call(...options.call.split(" "), fieldsOf(form));
    if (output) output.value = "";
    if ("reset" in options) form.reset();
    if (options.done) toast(options.done);
    form.dispatchEvent(new CustomEvent("saved", { detail: { reply, sent: fieldsOf(form) } }));
    if (options.go) location.assign(options.go);
    else if (options.refresh) await refresh(options.refresh, "part" in options).catch(toast);
  } catch (error) {
    if (output) output.value = error.message;
    else toast(error);
  } finally {
    form.ariaBusy = null;
  }
});

// One request at a time, and none waits for a timer: the last always has the latest input.
let isLoading = false;
let isStale = false;
async function follow(form, event) {
  event.preventDefault();
  isStale = true;
  if (isLoading) return;
  isLoading = true;
  while (isStale) {
    isStale = false;
    try {
      setAddress({ page: "", k: "", ...fieldsOf(form) });
      await refresh(form.dataset.instant, "part" in form.dataset);
    } catch (error) {
      toast(error);
    }
  }
  isLoading = false;
}
on("input", "form[data-instant]", follow);
on("submit", "form[data-instant]", follow);

async function poll(region) {
  const isBusy = () => $("[data-busy]", region);
  let wasBusy = false;
  document.addEventListener("refreshed", ({ detail }) => (wasBusy ||= detail.includes(region.id)));
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (document.hidden) continue;
    // A lost answer is no loss, since the next second asks again.
    if (isBusy()) await refresh(region.id, "part" in region.dataset).catch(() => {});
    else if (wasBusy && !$(".editor, #subscriptions [open]")) {
      wasBusy = false;
      await refresh(region.dataset.poll).catch(toast);
    }
  }
}
$$("[data-poll]").forEach(poll);

export async function mark(id, changes) {
  const video = await call("PATCH", `/api/videos/${id}`, changes);
  const states = { like: video.rating > 0, dislike: video.rating < 0, later: video.later, watched: video.watched };
  for (const button of $$(`[data-video="${CSS.escape(id)}"] [data-mark]`)) {
    button.ariaPressed = states[button.dataset.mark];
  }
}

on("click", "[data-mark]", async (button) => {
  const isOn = button.ariaPressed !== "true";
  const name = button.dataset.mark;
  const changes = { like: { rating: +isOn }, dislike: { rating: -isOn } }[name] ?? { [name]: isOn };
  try {
    await mark(button.closest("[data-video]").dataset.video, changes);
    if ($("#lists")) await refresh("lists");
  } catch (error) {
    toast(error);
  }
});

async function upload(files) {
  const words = $(".drop").dataset;
  const output = $("#upload");
  const problems = [];
  const send = (file, options) => call("POST", `/api/uploads?${new URLSearchParams({ name: file.name, ...options })}`, file);
  const subtitlesOf = (file) => {
    const isSubtitles = (each) => /\.(srt|vtt|smi|ass|ssa|sbv)$/i.test(each.name);
    const stem = file.name.replace(/[^.]*$/, "");
    return stem && !isSubtitles(file) ? files.filter((each) => isSubtitles(each) && each.name.startsWith(stem)) : [];
  };
  const accompanying = files.flatMap(subtitlesOf);
  for (const file of files.filter((each) => !accompanying.includes(each))) {
    toast(words.sending.replace("{name}", () => file.name));
    try {
      let folder = "";
      for (const each of subtitlesOf(file)) ({ folder } = await send(each, { hold: true, folder }));
      const taken = await send(file, { folder });
      problems.push(...taken.problems);
      const kinds = ["watched", "subscriptions"].filter((kind) => taken[kind]);
      toast(kinds.map((kind) => words[kind].replace("{count}", taken[kind])).join(" "));
    } catch (error) {
      toast("");
      problems.push(error.message);
    }
  }
  output.value = problems.join("\n");
  if (words.go && !problems.length) location.assign(words.go);
  else await refresh("activity subscriptions").catch(toast);
}

if ($(".drop")) {
  on("change", ".drop input", (input) => upload([...input.files]).then(() => (input.value = "")));
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files.length) upload([...event.dataTransfer.files]);
    else $(".paste input").value = event.dataTransfer.getData("text/plain");
  });
}

const remember = (name, value) => (document.cookie = `yt-${name}=${value}; path=/; max-age=34560000; samesite=strict`);

on("click", "[data-language]", (button) => {
  remember("language", button.dataset.language);
  location.reload();
});

on("click", "[data-switch-theme]", () => {
  const chosen = document.documentElement.dataset;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const other = (chosen.theme || system) === "dark" ? "light" : "dark";
  remember("theme", (chosen.theme = other === system ? "" : other));
});

addEventListener("keydown", (event) => {
  if (event.key === "/" && !isTyping(event)) {
    event.preventDefault();
    $("input[name=q]").focus();
  }
  // Enter while composing only finishes a Korean syllable.
  if (event.key === "Enter" && event.target.matches("textarea") && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && !event.isComposing && event.target.matches(".ask input, .hit a")) {
    event.preventDefault();
    const stops = $$(".ask input, .hit a");
    stops[stops.indexOf(event.target) + step]?.focus();
  }
});

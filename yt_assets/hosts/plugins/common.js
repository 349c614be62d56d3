// Written by `yt-ai install --hooks`, and removed by `yt-ai uninstall`. It passes events on to yt-ai-hook.
import { execFile } from "node:child_process";

const [program, ...options] = COMMAND;
const briefs = new Map();

// Resolves to the brief, if there is one. It never rejects: memory must not break a session.
function send(hook_event_name, session_id, cwd, details = {}) {
  return new Promise((resolve) => {
    const child = execFile(program, options, { timeout: 10000, windowsHide: true }, (_, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name, session_id, cwd, ...details }));
  })
    .then((output) => JSON.parse(output).hookSpecificOutput.additionalContext)
    .catch(() => undefined);
}

// A session starts with its first prompt, since only then can a brief be added.
async function prompted(session, cwd, prompt) {
  const isFirst = !briefs.has(session);
  if (isFirst) briefs.set(session, await send("SessionStart", session, cwd));
  await send("UserPromptSubmit", session, cwd, { prompt });
  return isFirst ? briefs.get(session) : undefined;
}

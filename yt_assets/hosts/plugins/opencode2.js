export default {
  id: "yt-assets",
  async setup(context) {
    const cwd = context.location.directory;
    await context.session.hook("prompt", async ({ sessionID, prompt }) => {
      await prompted(sessionID, cwd, prompt.text);
    });
    await context.session.hook("context", ({ sessionID, system }) => {
      if (briefs.get(sessionID)) system.push({ type: "text", text: briefs.get(sessionID) });
    });
    await context.tool.hook("execute.after", async ({ sessionID, tool, input, status, result }) => {
      await send("PostToolUse", sessionID, cwd, { tool, input, status, exit_code: result?.metadata?.exit });
    });
  },
};

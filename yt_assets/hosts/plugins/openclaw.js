export default {
  id: "yt-assets",
  name: "yt-assets",
  register(api) {
    const folders = new Map(); // a tool's context does not name the workspace
    const sessionOf = (context) => context.sessionId ?? context.sessionKey;
    const forward = (name, context, details) =>
      folders.has(sessionOf(context)) && send(name, sessionOf(context), folders.get(sessionOf(context)), details);

    api.on("before_prompt_build", async ({ prompt }, context) => {
      folders.set(sessionOf(context), context.workspaceDir);
      const brief = await prompted(sessionOf(context), context.workspaceDir, prompt);
      return brief && { prependContext: brief };
    });
    api.on("after_tool_call", async ({ toolName, params, error, result }, context) => {
      await forward("PostToolUse", context, { tool: toolName, input: params, error, exit_code: result?.details?.exitCode });
    });
    api.on("agent_end", async (_, context) => void (await forward("Stop", context)));
    api.on("session_end", async (_, context) => void (await forward("SessionEnd", context)));
  },
};

export default function (pi) {
  const place = (context) => [context.sessionManager.getSessionId(), context.cwd];

  pi.on("before_agent_start", async ({ prompt }, context) => {
    const brief = await prompted(...place(context), prompt);
    return brief && { message: { customType: "yt-assets", content: brief, display: false } };
  });
  pi.on("tool_result", async ({ toolName, input, isError }, context) => {
    await send("PostToolUse", ...place(context), { tool: toolName, input, isError });
  });
  pi.on("agent_end", async (_, context) => void (await send("Stop", ...place(context))));
  pi.on("session_shutdown", async (_, context) => void (await send("SessionEnd", ...place(context))));
}

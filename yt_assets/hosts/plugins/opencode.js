export const YtAssets = async ({ directory }) => {
  const subagents = new Set();
  const finished = new Set();
  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!subagents.has(sessionID)) await prompted(sessionID, directory, typed.map((part) => part.text).join("\n"));
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (briefs.get(sessionID)) system.push(briefs.get(sessionID));
    },
    event: async ({ event: { type, properties } }) => {
      const part = properties?.part;
      if (type === "session.created" && properties.info.parentID) subagents.add(properties.info.id);
      if (type === "session.idle" && briefs.has(properties.sessionID)) await send("Stop", properties.sessionID, directory);
      // `tool.execute.after` is not called for a tool that fails.
      const isOver = part?.type === "tool" && ["completed", "error"].includes(part.state.status);
      if (isOver && briefs.has(part.sessionID) && !finished.has(part.id)) {
        finished.add(part.id);
        const { input, error, metadata } = part.state;
        await send("PostToolUse", part.sessionID, directory, { tool: part.tool, input, error, exit_code: metadata?.exit });
      }
    },
  };
};

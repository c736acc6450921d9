// Preloaded into the command, to say how much memory it held at most.
process.on("exit", () => console.error(`peak kilobytes: ${process.resourceUsage().maxRSS}`));

import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/static/app/",
  plugins: [react()],
  resolve: { preserveSymlinks: true }, // the manifest is then the same when node_modules is a link
  build: {
    outDir: "../static/app",
    emptyOutDir: true,
    manifest: "manifest.json",
    assetsInlineLimit: 0, // a strict Content-Security-Policy refuses data: URLs
    rolldownOptions: {
      input: "src/main.tsx",
      // Libraries carry directives for server components and the React compiler, which mean nothing here.
      onLog: (level, log, report) => (log.code === "MODULE_LEVEL_DIRECTIVE" ? undefined : report(level, log)),
    },
  },
});

import type { Role } from "../api/types";

export const ROLES: Record<Role, string> = {
  reviewer: "Answers reviews in the inbox, and sees nothing else.",
  designer: "Builds, publishes and runs workflows, and answers reviews.",
  viewer: "Reads workflows, runs and the dashboard, and changes nothing.",
  admin: "Does all that a designer does, and manages people and the server.",
};

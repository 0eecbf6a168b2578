import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Access = Schemas["User"]["may"][number];
export type NodeKind = Schemas["NodeKind"];
export type Problem = Schemas["Problem"];
export type Review = Schemas["Review"];
export type Role = Schemas["User"]["role"];
export type Run = Schemas["Run"];
export type RunEvent = Schemas["Event"];
export type RunStatus = Run["status"];
export type Session = Schemas["Session"];
export type Workflow = Schemas["Workflow"];
export type WorkflowDocument = Schemas["Document"];
export type WorkflowEdge = Schemas["Edge"];
export type WorkflowNode = Schemas["Node"];

import type { components } from "./schema";

export type Schemas = components["schemas"];
export type Access = Schemas["MayEnum"];
export type NodeKind = Schemas["NodeKind"];
export type Problem = Schemas["Problem"];
export type Review = Schemas["Review"];
export type Role = Schemas["Role"];
export type Run = Schemas["Run"];
export type RunEvent = Schemas["Event"];
export type RunStatus = Schemas["RunStatus"];
export type Session = Schemas["Session"];
export type Workflow = Schemas["Workflow"];
export type WorkflowDocument = Schemas["Document"];
export type WorkflowEdge = Schemas["Edge"];
export type WorkflowNode = Schemas["Node"];

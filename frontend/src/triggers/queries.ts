import { useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { refetch } from "../api/queryClient";
import type { Schemas } from "../api/types";

export type Trigger = Schemas["Trigger"];
export type TriggerKind = Trigger["kind"];
export type TriggerSettings = Schemas["PatchedTriggerSettingsRequest"];
export type Batch = Schemas["Batch"];
export type Preview = Schemas["BatchPreview"];
export type FileQuestion = Schemas["FileQuestion"];

export const useTriggers = (workflow: string) =>
  useQuery({
    queryKey: ["runs", "triggers", workflow], // live, since each says when it last started a run,
    queryFn: () => api.get<Schemas["WorkflowTriggers"]>(`workflows/${workflow}/triggers/`),
  });

export const refreshTriggers = () => refetch("runs", "triggers");

/** `crypto.randomUUID` exists only on https and loopback. */
export const randomKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(24)), (byte) => byte.toString(16).padStart(2, "0")).join("");

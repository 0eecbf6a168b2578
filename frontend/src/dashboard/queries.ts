import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, withQuery, type Filters } from "../api/client";
import { refetch } from "../api/queryClient";
import type { Schemas } from "../api/types";

export type Dashboard = Schemas["Dashboard"];
export type WorkflowFigures = Schemas["WorkflowFigures"];

// Polled, not pushed: a busy server changes these many times a second, and a dead worker announces nothing.
const REFRESH_MS = 2000;

export const runsLink = (filters: Filters) => withQuery("/runs", { ...filters, test: "false" });

export const useDashboard = (filters: Filters) =>
  useQuery({
    queryKey: ["dashboard", filters],
    queryFn: () => api.get<Dashboard>(withQuery("dashboard/", filters)),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });

export const useHealth = () =>
  useQuery({
    queryKey: ["dashboard", "health"],
    queryFn: () => api.get<Schemas["Health"]>("dashboard/health/"),
    refetchInterval: REFRESH_MS,
  });

export const refresh = () => refetch("dashboard");

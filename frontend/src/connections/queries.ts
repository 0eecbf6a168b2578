import { skipToken, useMutation, useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { useMay } from "../api/queries";
import { refetch } from "../api/queryClient";
import type { Schemas } from "../api/types";

export type Connection = Schemas["Connection"];
type McpTool = Schemas["McpTool"];

export const useConnections = () =>
  useQuery({
    queryKey: ["connections"],
    queryFn: () => api.get<Connection[]>("connections/"),
    enabled: useMay("design"),
  });

export const refreshConnections = () => refetch("connections");

export function useMcpTools(connection: unknown) {
  const isKnown = useConnections().data?.some(({ id, kind }) => id === connection && kind === "mcp");
  return useQuery({
    queryKey: ["connections", connection, "tools"],
    queryFn: isKnown ? () => api.get<McpTool[]>(`connections/${String(connection)}/tools/`) : skipToken,
    staleTime: 60_000,
  });
}

export const useProbe = (id: string) =>
  useMutation({ mutationFn: () => api.post<Schemas["Probe"]>(`connections/${id}/test/`) });

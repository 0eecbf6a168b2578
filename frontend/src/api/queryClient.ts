import { MutationCache, QueryCache, QueryClient } from "@tanstack/react-query";
import { ApiError } from "./client";

/** A refusal may mean that the session has ended or the role has changed. */
function recheckSession(error: Error) {
  if (error instanceof ApiError && [401, 403].includes(error.status)) {
    void queryClient.invalidateQueries({ queryKey: ["session"] }, { cancelRefetch: false });
  }
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: recheckSession }),
  mutationCache: new MutationCache({ onError: recheckSession }),
  defaultOptions: {
    // The server may be on this machine, so the browser's idea of "offline" says nothing.
    queries: {
      networkMode: "always",
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.isTemporary,
    },
    mutations: { networkMode: "always" },
  },
});

/** Reads these queries again after a change. Invalidating alone lets a first fetch stand, though it may predate it. */
export async function refetch(...queryKey: string[]) {
  await queryClient.cancelQueries({ queryKey, predicate: ({ state }) => state.data === undefined });
  await queryClient.invalidateQueries({ queryKey });
}

import { useEffect } from "react";
import { queryClient } from "./queryClient";
import { follow } from "./socket";

const LISTS = ["runs", "reviews"];
const REST_MS = 250;

/** Refetches the queries of each list that the server says has changed, one round at a time. */
export function useLiveLists() {
  useEffect(() => {
    const stale = new Set<string>();
    let isRefreshing = false;

    async function refresh(lists: string[]) {
      for (const list of lists) stale.add(list);
      if (isRefreshing) return;
      isRefreshing = true;
      while (stale.size) {
        const round = [...stale];
        stale.clear();
        await Promise.all(round.map(refetchList));
        await new Promise((resolve) => setTimeout(resolve, REST_MS));
      }
      isRefreshing = false;
    }

    async function refetchList(list: string) {
      const filter = { queryKey: [list] };
      // A fetch already under way may have read before the change, so another follows it.
      if (queryClient.isFetching(filter)) stale.add(list);
      await queryClient.invalidateQueries(filter, { cancelRefetch: false });
    }

    return follow<{ changed: string[] }>({
      path: () => "/ws/changes/",
      onFrame: (frame) => void refresh(frame.changed),
      poll: () => refresh(LISTS),
    });
  }, []);
}

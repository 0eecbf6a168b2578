import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { api } from "../../api/client";

/** A paged list that follows the runs: keys that start with "runs" are refreshed whenever one changes. */
export function useLivePages<Row>(path: string, filters: Record<string, string>) {
  return useInfiniteQuery({
    queryKey: ["runs", path, filters],
    initialPageParam: `?${new URLSearchParams(filters)}`,
    queryFn: ({ pageParam }) => api.get<{ results: Row[]; next: string | null }>(`${path}/${pageParam}`),
    getNextPageParam: ({ next }) => next && new URL(next).search,
    select: ({ pages }) => pages.flatMap(({ results }) => results),
    placeholderData: keepPreviousData,
  });
}

/** Queries that several areas share. A key that starts with "runs" or "reviews" is refreshed live. */
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { api } from "./client";
import type { Access, NodeKind, Schemas, Session } from "./types";

export const useSession = () =>
  useQuery({ queryKey: ["session"], queryFn: () => api.get<Session>("session/"), staleTime: 60_000 });

export const useMay = (access: Access) => useSession().data?.user?.may.includes(access) ?? false;

export type Kinds = ReadonlyMap<string, NodeKind>;

export const useKinds = () =>
  useQuery({
    queryKey: ["node-kinds"],
    queryFn: async (): Promise<Kinds> =>
      new Map((await api.get<NodeKind[]>("node-kinds/")).map((kind) => [kind.name, kind])),
    staleTime: Infinity,
  });

export const useOpenReviewCount = () =>
  useQuery({ queryKey: ["reviews", "count"], queryFn: () => api.get<Schemas["ReviewCount"]>("reviews/count/") });

/** A cursor-paged list, such as "runs", whose pages are joined in `data`. Empty filters are left out. */
export function usePagedList<Row>(list: string, filters: Record<string, string>) {
  return useInfiniteQuery({
    queryKey: [list, "list", filters],
    initialPageParam: "",
    queryFn: ({ pageParam: cursor }) => {
      const given = Object.entries({ ...filters, cursor }).filter(([, value]) => value);
      return api.get<{ results: Row[]; next?: string | null }>(`${list}/?${new URLSearchParams(given)}`);
    },
    getNextPageParam: (page) => (page.next ? new URL(page.next).searchParams.get("cursor") : null),
    select: (data) => data.pages.flatMap((page) => page.results),
    placeholderData: keepPreviousData,
  });
}

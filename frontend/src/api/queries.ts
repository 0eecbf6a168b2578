/** Queries that several areas share. A key that starts with "runs" or "reviews" is refreshed live. */
import { keepPreviousData, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { api, queryOf, type Filters } from "./client";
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

interface Paged {
  next?: string | null;
}

/** The options for `useInfiniteQuery` on a list that the server gives in pages. */
export const pagesOf = <Page extends Paged>(queryKey: unknown[], path: string, filters: Filters) => ({
  queryKey: [...queryKey, "pages", path, filters],
  initialPageParam: `?${queryOf(filters)}`,
  queryFn: ({ pageParam }: { pageParam: string }) => api.get<Page>(`${path}/${pageParam}`),
  getNextPageParam: ({ next }: Page) => (next ? new URL(next).search : null),
  placeholderData: keepPreviousData,
});

/** A list such as "workflows", whose pages are joined in `data`. It is refreshed with the queries under `key`. */
export const usePagedList = <Row>(path: string, filters: Filters, key = path) =>
  useInfiniteQuery({
    ...pagesOf<Paged & { results: Row[] }>([key], path, filters),
    select: ({ pages }) => pages.flatMap((page) => page.results),
  });

import { queryOptions, useQuery } from "@tanstack/react-query";
import type { ComponentType } from "react";
import { queryClient } from "../api/queryClient";
import { Loading } from "./States";

let count = 0;

/**
 * A component whose code is fetched when it is first shown. Not `lazy`: React holds a Suspense fallback for 300 ms,
 * however soon the code arrives, and the component would fetch no data until then.
 */
export function onDemand<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  Waiting: ComponentType<NoInfer<Props>> = Loading,
) {
  const code = queryOptions({ queryKey: ["code", ++count], queryFn: load, staleTime: Infinity, gcTime: Infinity });
  function OnDemand(props: Props) {
    const Shown = useQuery({ ...code, throwOnError: true }).data?.default ?? Waiting;
    return <Shown {...props} />;
  }
  return Object.assign(OnDemand, { preload: () => queryClient.prefetchQuery(code) });
}

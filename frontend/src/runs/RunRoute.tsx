import { useQuery } from "@tanstack/react-query";
import { Loaded } from "../ui";

/** Not `lazy`: React holds a Suspense fallback for 300 ms, and the page would fetch nothing until then. */
export function RunRoute() {
  const code = useQuery({ queryKey: ["code", "run"], queryFn: () => import("./RunPage"), staleTime: Infinity });
  return <Loaded query={code}>{({ default: RunPage }) => <RunPage />}</Loaded>;
}

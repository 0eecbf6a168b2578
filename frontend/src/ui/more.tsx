/** Long lists, a part at a time. */
import { useState } from "react";
import { Button } from "./Button";

/** For a list that the server gives in pages. */
export function LoadMore({
  list,
}: {
  list: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => unknown };
}) {
  if (!list.hasNextPage) return null;
  return (
    <div className="load-more">
      <Button busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
        Show more
      </Button>
    </div>
  );
}

/** For a list that is all here: its first items and, while there are others, the button that shows more. */
export function useFirst<Item>(items: readonly Item[], atOnce = 50) {
  const [limit, setLimit] = useState(atOnce);
  const more = items.length > limit && (
    <Button onClick={() => setLimit(limit * 5)}>Show more ({(items.length - limit).toLocaleString()} hidden)</Button>
  );
  return [items.slice(0, limit), more] as const;
}

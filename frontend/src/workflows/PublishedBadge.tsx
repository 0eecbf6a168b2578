import { Badge } from "../ui";

export function PublishedBadge({ version, hasChanges }: { version: number | null | undefined; hasChanges: boolean }) {
  if (!version) return <Badge>Draft</Badge>;
  return hasChanges ? (
    <Badge tone="warning">Changed since v{version}</Badge>
  ) : (
    <Badge tone="accent">Published v{version}</Badge>
  );
}

import { Button, Notice } from "../ui";

/** For a node inside a container, which has no visits in the run around it. */
export const PerItemNotice = ({ onShowItems }: { onShowItems: () => void }) => (
  <Notice actions={<Button onClick={onShowItems}>Show the items</Button>}>
    This node runs once for each item, in that item’s own run.
  </Notice>
);

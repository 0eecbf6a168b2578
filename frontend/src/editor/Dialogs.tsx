import { Dialog, plural } from "../ui";
import { useDraft, useEditor, useView } from "./context";
import { ChooseNext, ChoosePort, FindNode } from "./pickers";
import { ProblemList } from "./ProblemList";
import { ShortcutSheet } from "./shortcuts";
import { RunDialog } from "./testing/RunDialog";
import { HistoryDialog } from "./versions/HistoryDialog";
import { PublishDialog } from "./versions/PublishDialog";

export function Dialogs() {
  const { view } = useEditor();
  const opened = useView((state) => state.opened);
  const problemCount = useDraft((state) => state.problems.length);
  const hasProblems = useDraft((state) => state.problems.length > 0 && state.saving.state === "saved");
  const onClose = () => view.setState({ opened: undefined });
  if (hasProblems && (opened?.dialog === "run" || opened?.dialog === "publish"))
    return (
      <Dialog
        title={`${plural(problemCount, "problem")} to fix first`}
        description="Choose one to go to its node."
        onClose={onClose}
      >
        <ProblemList onChoose={onClose} />
      </Dialog>
    );
  switch (opened?.dialog) {
    case "run":
      return <RunDialog onClose={onClose} />;
    case "publish":
      return <PublishDialog onClose={onClose} />;
    case "history":
      return <HistoryDialog onClose={onClose} />;
    case "shortcuts":
      return <ShortcutSheet onClose={onClose} />;
    case "find":
      return <FindNode onClose={onClose} />;
    case "add":
      return <ChooseNext to={opened.to} onClose={onClose} />;
    case "port":
      return <ChoosePort id={opened.node} onClose={onClose} />;
  }
}

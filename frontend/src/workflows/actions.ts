import { Archive, ArchiveRestore, Copy, Download } from "lucide-react";
import { useLocation } from "wouter";
import { api, exactApi } from "../api/client";
import { useMay } from "../api/queries";
import { queryClient, refetch } from "../api/queryClient";
import type { Workflow, WorkflowDocument } from "../api/types";
import { toast, toastError } from "../ui";
import type { MenuItem } from "../ui/Menu";

export const createCopy = (document: WorkflowDocument) =>
  api.post<Workflow>("workflows/", {
    document: { ...document, name: `${[...(document.name ?? "Workflow")].slice(0, 190).join("")} (copy)` },
  });

export async function setArchived(id: string, archived: boolean) {
  await api.put(`workflows/${id}/archived/`, { archived });
  toast(archived ? "Archived. It starts no new runs." : "Brought back from the archive");
  await Promise.all([refetch("workflows"), queryClient.resetQueries({ queryKey: ["draft", id] })]);
}

/** What can be done with a whole workflow. Each acts on the stored draft, so an editor saves in `prepare`. */
export function useWorkflowActions(id: string, isArchived: boolean, prepare?: () => Promise<void>): MenuItem[] {
  const [, navigate] = useLocation();
  const mayDesign = useMay("design");
  const after = (action: () => unknown) => () => Promise.resolve(prepare?.()).then(action).catch(toastError);
  async function duplicate() {
    const copy = await createCopy((await exactApi.get<Workflow>(`workflows/${id}/`)).document);
    navigate(`/workflows/${copy.id}`);
  }
  const download = () =>
    Object.assign(document.createElement("a"), { href: `/api/workflows/${id}/export/`, download: "" }).click();
  const exporting = { label: "Export", icon: Download, choose: after(download) };
  if (!mayDesign) return [exporting];
  return [
    { label: "Duplicate", icon: Copy, choose: after(duplicate) },
    exporting,
    {
      label: isArchived ? "Bring back" : "Archive",
      icon: isArchived ? ArchiveRestore : Archive,
      choose: after(() => setArchived(id, !isArchived)),
    },
  ];
}

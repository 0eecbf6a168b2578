import { createElement } from "react";
import { kindIcon } from "../ui/kindIcons";

export function KindIcon({ name }: { name: string | undefined }) {
  return <span className="kind-icon">{createElement(kindIcon(name))}</span>;
}

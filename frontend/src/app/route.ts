import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Access } from "../api/types";

export interface AppRoute {
  path: string;
  page: ComponentType;
  needs: Access;
  navigation?: { href: string; label: string; icon: LucideIcon; badge?: ComponentType };
  /** A canvas wants the room, so the navigation shrinks to icons. */
  wide?: boolean;
}

import "./controls.css";
import "./layout.css";

export { Badge, Count, StatusBadge, StatusIcon, STATUSES, type Tone } from "./Badge";
export { Button, IconButton } from "./Button";
export { DataView, type DataPath } from "./DataView";
export { Dialog, SaveActions } from "./Dialog";
export { Field, SearchBox, Segmented, Toggle } from "./Field";
export { formatDuration, humanize, plural } from "./format";
export { Logo } from "./Logo";
export { LoadMore, useFirst } from "./more";
export { onDemand } from "./onDemand";
export { Page, PageHeader } from "./Page";
export { EmptyState, ErrorNotice, Loaded, Loading, Notice } from "./States";
export { toggleTheme } from "./theme";
export { Time, useNow } from "./Time";
export { toast, toastError, Toasts } from "./Toasts";

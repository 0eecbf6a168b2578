import "./controls.css";
import "./layout.css";

export { Badge, Count, StatusBadge, StatusIcon, STATUSES, type Tone } from "./Badge";
export { Button, IconButton } from "./Button";
export { Confirm } from "./Confirm";
export { DataView, type DataPath } from "./DataView";
export { Dialog, SaveActions } from "./Dialog";
export { Field, SearchBox, Segmented, Toggle } from "./Field";
export { formatDate, formatDuration, formatMoment, humanize, plural } from "./format";
export { Logo } from "./Logo";
export { LoadMore, useFirst } from "./more";
export { onDemand } from "./onDemand";
export { Options } from "./Options";
export { Page, PageHeader } from "./Page";
export { EmptyState, ErrorNotice, Loaded, Loading, Notice } from "./States";
export { toggleTheme } from "./theme";
export { Time, useNow } from "./Time";
export { toast, toastError, Toasts } from "./Toasts";

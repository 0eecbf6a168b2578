import { routes as accounts } from "../accounts/routes";
import { routes as dashboard } from "../dashboard/routes";
import { routes as editor } from "../editor/routes";
import { routes as inbox } from "../inbox/routes";
import { routes as runs } from "../runs/routes";
import { routes as workflows } from "../workflows/routes";

/** In the order of the navigation. A user's home is the first that they may open. */
export const routes = [...workflows, ...editor, ...runs, ...inbox, ...dashboard, ...accounts];

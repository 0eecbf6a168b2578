import { Route, Switch } from "wouter";
import { useSession } from "../api/queries";
import { Loaded, onDemand, Toasts } from "../ui";
import { CrashBoundary } from "./CrashBoundary";
import { routes } from "./routes";
import { Shell } from "./Shell";

const SignInPage = onDemand(() => import("../accounts/SignInPage"));

export function App() {
  const session = useSession();
  return (
    <CrashBoundary>
      <Loaded query={session}>
        {({ user, needs_first_admin }) => (
          <Switch>
            {routes
              .filter((route) => route.needs === "public")
              .map(({ path, page: Page }) => (
                <Route key={path} path={path}>
                  <Page />
                </Route>
              ))}
            <Route>{user ? <Shell user={user} /> : <SignInPage needsFirstAdmin={needs_first_admin} />}</Route>
          </Switch>
        )}
      </Loaded>
      <Toasts />
    </CrashBoundary>
  );
}

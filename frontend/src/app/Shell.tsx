import "./shell.css";
import { useMutation } from "@tanstack/react-query";
import { Compass, Lock, LogOut, SunMoon } from "lucide-react";
import { Link, matchRoute, Redirect, Route, Switch, useLocation, useRouter } from "wouter";
import { api } from "../api/client";
import type { Schemas } from "../api/types";
import { useLiveLists } from "../api/useLiveLists";
import { EmptyState, IconButton, Logo, toastError, toggleTheme } from "../ui";
import { routes } from "./routes";

export function Shell({ user }: { user: Schemas["User"] }) {
  useLiveLists();
  const [path] = useLocation();
  const { parser } = useRouter();
  const links = routes.flatMap((route) =>
    route.navigation && user.may.includes(route.needs) ? [route.navigation] : [],
  );
  const isWide = routes.some((route) => route.wide && matchRoute(parser, route.path, path)[0]);
  const signOut = useMutation({
    mutationFn: () => api.delete("session/"),
    onSuccess: () => {
      // Nothing of this user's may stay in the tab for the next one.
      sessionStorage.clear();
      location.assign("/");
    },
    onError: toastError,
  });

  return (
    <div className="shell" data-wide={isWide}>
      <nav className="sidebar" aria-label="Main">
        <Logo />
        {links.map(({ href, label, icon: Icon, badge: Count }) => (
          <Link
            key={href}
            href={href}
            className="sidebar-link"
            title={label}
            aria-current={path.startsWith(href) ? "page" : undefined}
          >
            <Icon />
            <span className="sidebar-label">{label}</span>
            {Count && <Count />}
          </Link>
        ))}
        <div className="sidebar-foot">
          <div className="sidebar-user">
            <strong className="truncate">{user.name}</strong>
            <span className="muted">{user.role}</span>
          </div>
          <IconButton icon={SunMoon} label="Switch between light and dark" onClick={toggleTheme} />
          <IconButton icon={LogOut} label="Sign out" onClick={() => signOut.mutate()} />
        </div>
      </nav>
      <main className="shell-main">
        <Switch>
          {routes.map(({ path: pattern, needs, page: Page }) => (
            <Route key={pattern} path={pattern}>
              {user.may.includes(needs) ? (
                <Page key={pattern} />
              ) : (
                <EmptyState icon={Lock} title="Your role does not open this page">
                  Ask an admin if you need it.
                </EmptyState>
              )}
            </Route>
          ))}
          <Route path="/">{links[0] && <Redirect to={links[0].href} replace />}</Route>
          <Route>
            <EmptyState icon={Compass} title="There is no such page">
              Check the address, or choose a page from the navigation.
            </EmptyState>
          </Route>
        </Switch>
      </main>
    </div>
  );
}

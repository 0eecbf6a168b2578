import "./accounts.css";
import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { api } from "../api/client";
import { useSession } from "../api/queries";
import { Button, humanize, Notice, Page, toast } from "../ui";
import { changedIn, EMAIL, Form, NEW_PASSWORD, type Values } from "./Form";
import { groupNames, useChange, useSignInOptions, type User } from "./queries";
import { ROLES } from "./roles";
import { SingleSignOn } from "./SingleSignOn";
import { NewTokenDialog, Tokens } from "./Tokens";

export default function AccountPage() {
  const user = useSession().data?.user;
  const provider = useSignInOptions().data?.single_sign_on;
  const [isCreating, setCreating] = useState(false);
  if (!user) return null;
  return (
    <Page title="Account">
      <div className="account stack">
        <Profile user={user} />
        {user.has_password && <Password />}
        {provider && (
          <Section title="Single sign-on" lead="Sign in through your company’s identity provider.">
            {user.has_single_sign_on ? (
              <Notice tone="success">Connected to {provider}.</Notice>
            ) : (
              <SingleSignOn verb="Connect" next="/account" connect />
            )}
          </Section>
        )}
        <section className="card account-tokens">
          <header className="row">
            <h2 className="grow">API tokens</h2>
            <Button icon={Plus} onClick={() => setCreating(true)}>
              New token
            </Button>
          </header>
          <Tokens />
        </section>
      </div>
      {isCreating && <NewTokenDialog onClose={() => setCreating(false)} />}
    </Page>
  );
}

function Section({ title, lead, children }: { title: string; lead: ReactNode; children: ReactNode }) {
  return (
    <section className="card account-section">
      <header>
        <h2>{title}</h2>
        <p className="muted">{lead}</p>
      </header>
      <div className="stack">{children}</div>
    </section>
  );
}

function Profile({ user }: { user: User }) {
  const save = useChange(
    (values: Values) => api.patch("account/", changedIn(values, user)),
    () => toast("Saved"),
  );
  const groups = user.groups.length ? ` In ${groupNames(user)}.` : "";
  return (
    <Section
      title="Profile"
      lead={
        <>
          Signed in as <strong>{user.username}</strong>.{groups}
          <br />
          {humanize(user.role)}: {ROLES[user.role].toLowerCase()}
        </>
      }
    >
      <Form
        send={save}
        submit="Save"
        inputs={[
          { name: "name", label: "Name", defaultValue: user.name, autoComplete: "name" },
          { ...EMAIL, defaultValue: user.email, autoComplete: "email" },
        ]}
      />
    </Section>
  );
}

function Password() {
  const [changes, setChanges] = useState(0); // a new key empties the form
  const change = useChange(
    (values: Values) => api.post("account/password/", values),
    () => {
      setChanges(changes + 1);
      toast("Password changed");
    },
  );
  return (
    <Section title="Password" lead="Changing it signs out your other browsers. API tokens keep working.">
      <Form
        key={changes}
        send={change}
        submit="Change password"
        inputs={[
          {
            name: "current",
            label: "Current password",
            type: "password",
            autoComplete: "current-password",
            required: true,
          },
          NEW_PASSWORD,
        ]}
      />
    </Section>
  );
}

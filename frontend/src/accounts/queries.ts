import { useMutation, useQuery } from "@tanstack/react-query";
import { api } from "../api/client";
import { refetch } from "../api/queryClient";
import type { Schemas } from "../api/types";

export type User = Schemas["User"];
export type Group = Schemas["Group"];

export const groupNames = ({ groups }: { groups: { name: string }[] }) => groups.map(({ name }) => name).join(", ");

export const useAccounts = <Reply>(path: string) =>
  useQuery({ queryKey: ["accounts", path], queryFn: () => api.get<Reply>(path) });

export const useUsers = () => useAccounts<User[]>("users/");
export const useGroups = () => useAccounts<Group[]>("groups/");
export const useSignInOptions = () => useAccounts<Schemas["SignInOptions"]>("session/options/");

export const refreshAccounts = () => Promise.all(["accounts", "session"].map((key) => refetch(key)));

/** A change to people, groups or tokens. Whatever shows them is fetched again before `onDone`. */
export const useChange = <Reply, Given = void>(send: (given: Given) => Promise<Reply>, onDone?: () => void) =>
  useMutation({ mutationFn: send, onSuccess: () => refreshAccounts().then(() => onDone?.()) });

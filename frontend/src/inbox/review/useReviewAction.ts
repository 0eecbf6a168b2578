import { useMutation, useQueryClient } from "@tanstack/react-query";

/** A change to reviews. They are fetched again after a refusal too, since the fresh review says what happened. */
export function useReviewAction<Given = void, Reply = unknown>(
  send: (given: Given) => Promise<Reply>,
  callbacks: { onSuccess?: (reply: Reply, given: Given) => void; onError?: (error: Error) => void } = {},
) {
  const queryClient = useQueryClient();
  return useMutation({
    mutationFn: send,
    ...callbacks,
    onSettled: () => queryClient.invalidateQueries({ queryKey: ["reviews"] }),
  });
}

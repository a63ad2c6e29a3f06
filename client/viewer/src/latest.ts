/**
 * Makes a task run one call at a time. Of the values that come meanwhile only the last is run, so
 * that dragging a slider builds up no queue.
 */
export function latestOnly<T>(
  task: (value: T) => Promise<void>,
  onError: (error: unknown) => void,
): (value: T) => void {
  let waiting: [T] | undefined;
  let running = false;
  const drain = async (): Promise<void> => {
    running = true;
    while (waiting) {
      const [value] = waiting;
      waiting = undefined;
      await task(value).catch(onError);
    }
    running = false;
  };
  return (value) => {
    waiting = [value];
    if (!running) void drain();
  };
}

export const QUEUE = `
import heapq as _heapq
import threading as _threading

class Empty(Exception):
    __module__ = "_queue"

class Full(Exception):
    pass

class Queue:
    def __init__(self, maxsize=0):
        self.maxsize, self.queue, self.unfinished_tasks = maxsize, [], 0
        self._changed = _threading.Condition()

    def _put(self, item):
        self.queue.append(item)

    def _get(self):
        return self.queue.pop(0)

    def qsize(self):
        return len(self.queue)

    def empty(self):
        return not self.queue

    def full(self):
        return 0 < self.maxsize <= len(self.queue)

    def _await(self, ready, block, timeout, failure):
        if block and timeout is not None and timeout < 0:
            raise ValueError("'timeout' must be a non-negative number")
        if not (self._changed.wait_for(ready, timeout) if block else ready()):
            raise failure
        self._changed.notify_all()

    def put(self, item, block=True, timeout=None):
        with self._changed:
            self._await(lambda: not self.full(), block, timeout, Full)
            self._put(item)
            self.unfinished_tasks += 1

    def get(self, block=True, timeout=None):
        with self._changed:
            self._await(self.qsize, block, timeout, Empty)
            return self._get()

    def put_nowait(self, item):
        self.put(item, False)

    def get_nowait(self):
        return self.get(False)

    def task_done(self):
        with self._changed:
            if not self.unfinished_tasks:
                raise ValueError("task_done() called too many times")
            self.unfinished_tasks -= 1
            self._changed.notify_all()

    def join(self):
        with self._changed:
            self._changed.wait_for(lambda: not self.unfinished_tasks)

class LifoQueue(Queue):
    def _get(self):
        return self.queue.pop()

class PriorityQueue(Queue):
    def _put(self, item):
        _heapq.heappush(self.queue, item)

    def _get(self):
        return _heapq.heappop(self.queue)

class SimpleQueue(Queue):
    def __init__(self):
        super().__init__()
`;

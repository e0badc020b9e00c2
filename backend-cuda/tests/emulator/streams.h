// Streams that run their work as late as CUDA allows: only when something waits for it. Work that
// should have waited for another stream's therefore runs first, and gives a wrong result.
#pragma once

#include <deque>
#include <functional>
#include <memory>

struct Context;

struct Stream {
  const Context* context;
  std::deque<std::function<void()>> work;
  unsigned long queued = 0, finished = 0;
  bool is_captured = false;

  void push(std::function<void()> step) {
    if (!is_captured) work.push_back(std::move(step)), queued++;
  }

  void run_until(unsigned long number) {
    while (finished < number) {
      work.front()();
      work.pop_front(), finished++;
    }
  }

  void run_all() { run_until(queued); }
};

// A place in a stream's work.
struct Event {
  const Context* context;
  Stream* stream = nullptr;
  unsigned long number = 0;

  void reach() const {
    if (stream) stream->run_until(number);
  }
};

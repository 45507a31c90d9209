// A sum that is live across the suspend points of a coroutine, whose frame is on the heap.
// ARGS: 3 7 0
// ARGS: 0 16 0
#include <coroutine>
#include <immintrin.h>
extern "C" void opaque(void);

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

__attribute__((noinline)) static Task accumulate(const char *in, char *out, int steps, int rows) {
  _tile1024i sum = _tile_loadd_internal(rows, 64, in, 64);
  for (int i = 0; i < steps; i++) {
    sum = _tile_dpbssd_internal(rows, 64, 64, sum, _tile_loadd_internal(rows, 64, in + i * 1024, 64), _tile_loadd_internal(16, 64, in + 8192, 64));
    co_await std::suspend_always{};
  }
  _tile_stored_internal(rows, 64, out, 64, sum);
}

extern "C" void kernel(const char *in, char *out, int m, int n, int k) {
  Task task = accumulate(in, out, m, n);
  while (!task.handle.done()) opaque(), task.handle.resume();
  task.handle.destroy();
}

// Whole programs as a CUDA programmer writes them by hand, with sums in any order, and the least that
// a call can cost. Prints case,n,peer,median_us.
//
//   cg_f64       one step of conjugate gradients, on a square five-point Poisson matrix in CSR form
//   group_by     six f64 sums for each of six groups, over filtered rows, as in TPC-H's first query
//   column_loop  each thread adds up one column of a square matrix
//
// The peer "memcpy" moves as many bytes as its case must, reads and writes together.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long long;
cudaStream_t stream;
constexpr int THREADS = 256, STEPS = 100;

template <class Run> void report(const char* name, size_t n, const char* peer, int per, Run run) {
  std::vector<double> times;
  for (int i = 0; i < (n == 1 && per == 1 ? 1001 : 21); i++) {
    auto start = std::chrono::steady_clock::now();
    run();
    times.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  if (cudaError_t status = cudaDeviceSynchronize()) std::printf("%s\n", cudaGetErrorString(status)), std::exit(1);
  std::sort(times.begin(), times.end());
  std::printf("%s,%zu,%s,%.2f\n", name, n, peer, times[times.size() / 2] / per);
}

template <class Queue> cudaGraphExec_t record(Queue queue) {
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  queue();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&ready, graph);
  return ready;
}

__global__ void nothing() {}
__global__ void signal(volatile u32* flag, u32 epoch) { *flag = epoch; }

void floors() {
  volatile u32* flag;
  cudaMallocHost((void**)&flag, 4);
  u32 epoch = *flag = 0;
  auto many = [] { for (int i = 0; i < STEPS; i++) nothing<<<1, 32, 0, stream>>>(); };
  report("empty_call", 1, "synchronize", 1, [] { nothing<<<1, 32, 0, stream>>>(), cudaStreamSynchronize(stream); });
  report("empty_call", 1, "poll-pinned-flag", 1, [&] {
    signal<<<1, 1, 0, stream>>>(flag, ++epoch);
    while (*flag != epoch) {}
  });
  report("empty_call", 1, "queued", STEPS, [&] { many(), cudaStreamSynchronize(stream); });
  cudaGraphExec_t graph = record(many);
  report("empty_call", 1, "graph", STEPS, [&] { cudaGraphLaunch(graph, stream), cudaStreamSynchronize(stream); });
}

// dots[2 * step] is r·r before that step, and dots[2 * step + 1] is p·Ap.
struct Solver { u32 n, *offsets, *columns; double *entries, *x, *r, *p, *q, *dots; };

// In any order: the peer is not asked to repeat its bits.
__device__ void add_to(double* total, double mine) {
  __shared__ double warps[THREADS / 32];
  for (int d = 16; d; d /= 2) mine += __shfl_down_sync(~0u, mine, d);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = mine;
  __syncthreads();
  if (threadIdx.x) return;
  for (int w = 1; w < THREADS / 32; w++) mine += warps[w];
  atomicAdd(total, mine);
}

#define EACH(i) for (u32 i = blockIdx.x * THREADS + threadIdx.x; i < s.n; i += gridDim.x * THREADS)

__global__ void begin(Solver s) {
  double sum = 0;
  EACH(i) s.x[i] = 0, s.r[i] = s.p[i] = 1, sum += 1;
  add_to(s.dots, sum);
}
__global__ void multiply(Solver s, int step) {
  double sum = 0;
  EACH(i) {
    double q = 0;
    for (u32 k = s.offsets[i]; k < s.offsets[i + 1]; k++) q += s.entries[k] * s.p[s.columns[k]];
    s.q[i] = q, sum += q * s.p[i];
  }
  add_to(s.dots + 2 * step + 1, sum);
}
__global__ void advance(Solver s, int step) {
  double alpha = s.dots[2 * step] / s.dots[2 * step + 1], sum = 0;
  EACH(i) {
    s.x[i] += alpha * s.p[i];
    double r = s.r[i] -= alpha * s.q[i];
    sum += r * r;
  }
  add_to(s.dots + 2 * step + 2, sum);
}
__global__ void turn(Solver s, int step) {
  double beta = s.dots[2 * step + 2] / s.dots[2 * step];
  EACH(i) s.p[i] = s.r[i] + beta * s.p[i];
}

template <class T> T* upload(const std::vector<T>& items) {
  T* p;
  cudaMalloc(&p, items.size() * sizeof(T));
  cudaMemcpy(p, items.data(), items.size() * sizeof(T), cudaMemcpyHostToDevice);
  return p;
}

void solve(u32 side) {
  const u32 n = side * side, blocks = std::min((n + THREADS - 1) / THREADS, 132u * 8);
  std::vector<u32> offsets{0}, columns;
  std::vector<double> entries, zeros(n);
  for (u32 i = 0; i < n; i++) {
    auto entry = [&](bool exists, u32 column, double value) { if (exists) columns.push_back(column), entries.push_back(value); };
    entry(i >= side, i - side, -1), entry(i % side, i - 1, -1), entry(true, i, 4);
    entry((i + 1) % side, i + 1, -1), entry(i + side < n, i + side, -1);
    offsets.push_back(columns.size());
  }
  Solver s{n, upload(offsets), upload(columns), upload(entries), upload(zeros), upload(zeros), upload(zeros), upload(zeros), upload(zeros)};
  auto steps = [&](bool waits) {
    cudaMemsetAsync(s.dots, 0, (2 * STEPS + 1) * sizeof(double), stream);
    begin<<<blocks, THREADS, 0, stream>>>(s);
    for (int step = 0; step < STEPS; step++)
      for (auto kernel : {multiply, advance, turn}) {
        kernel<<<blocks, THREADS, 0, stream>>>(s, step);
        if (waits) cudaStreamSynchronize(stream);
      }
  };
  report("cg_f64", n, "by-hand-waiting", STEPS, [&] { steps(true); });
  report("cg_f64", n, "by-hand-queued", STEPS, [&] { steps(false), cudaStreamSynchronize(stream); });
  cudaGraphExec_t graph = record([&] { steps(false); });
  report("cg_f64", n, "by-hand-graph", STEPS, [&] { cudaGraphLaunch(graph, stream), cudaStreamSynchronize(stream); });
  double left;
  cudaMemcpy(&left, s.dots + 2 * STEPS, sizeof left, cudaMemcpyDeviceToHost);
  std::fprintf(stderr, "side %u: r·r after %d steps is %.9g\n", side, STEPS, left);
}

struct Table { u32 n, *day; u8 *flag, *status; double *quantity, *price, *discount, *tax; };
constexpr int GROUPS = 6, SUMS = 6;

__global__ void group_by(Table s, double* totals) {
  double sums[GROUPS][SUMS] = {};
  EACH(i) {
    const int group = s.day[i] <= 2450 ? s.flag[i] * 2 + s.status[i] : GROUPS;
    const double net = s.price[i] * (1 - s.discount[i]);
    const double terms[SUMS] = {s.quantity[i], s.price[i], net, net * (1 + s.tax[i]), s.discount[i], 1};
#pragma unroll
    for (int k = 0; k < GROUPS * SUMS; k++)
      if (k / SUMS == group) sums[k / SUMS][k % SUMS] += terms[k % SUMS];
  }
#pragma unroll
  for (int k = 0; k < GROUPS * SUMS; k++) add_to(totals + k, sums[k / SUMS][k % SUMS]), __syncthreads();
}

// Row i of column c is SplitMix64's word 7i + c, modulo `kinds`, times `scale`.
template <class T> T* column(u32 n, u64 c, u64 kinds, T scale = 1) {
  std::vector<T> items(n);
  for (u64 i = 0; i < n; i++) {
    u64 z = (7 * i + c + 1) * 0x9E3779B97F4A7C15ull;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ull;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBull;
    items[i] = T((z ^ (z >> 31)) % kinds) * scale;
  }
  return upload(items);
}

void query(u32 n) {
  const Table table{n, column<u32>(n, 0, 2500), column<u8>(n, 1, 3), column<u8>(n, 2, 2), column(n, 3, 50, 1.0),
                    column(n, 4, 10'000'000, 0.01), column(n, 5, 11, 0.01), column(n, 6, 9, 0.01)};
  std::vector<double> found(GROUPS * SUMS);
  double* totals = upload(found);
  report("group_by", n, "by-hand", 1, [&] {
    cudaMemsetAsync(totals, 0, found.size() * sizeof(double), stream);
    group_by<<<132 * 4, THREADS, 0, stream>>>(table, totals);
    cudaMemcpyAsync(found.data(), totals, found.size() * sizeof(double), cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);
  });
  std::fprintf(stderr, "group 0: quantity %.0f in %.0f rows\n", found[0], found[5]);
}

__global__ void column_loop(const float* __restrict__ x, float* __restrict__ sums, size_t side) {
  const size_t c = blockIdx.x * THREADS + threadIdx.x;
  float sum = 0;
  for (size_t r = 0; r < side; r++) sum += x[r * side + c];
  sums[c] = sum;
}

void columns(u32 side) {
  float *x = upload(std::vector<float>(side * side, 1)), *sums = upload(std::vector<float>(side));
  report("column_loop", side * side, "by-hand", 1,
         [&] { column_loop<<<side / THREADS, THREADS, 0, stream>>>(x, sums, side), cudaStreamSynchronize(stream); });
}

void copy_like(const char* name, size_t n, size_t bytes_each) {
  char* bytes;
  const size_t half = n * bytes_each / 2;
  cudaMalloc(&bytes, 2 * half);
  report(name, n, "memcpy", 1, [&] { cudaMemcpyAsync(bytes + half, bytes, half, cudaMemcpyDeviceToDevice, stream), cudaStreamSynchronize(stream); });
  cudaFree(bytes);
}

int main() {
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  floors();
  solve(128);
  solve(1024);
  query(1 << 24);
  columns(8192);
  copy_like("saxpy_in_place_f32", 1 << 28, 12);
  copy_like("reduce_wide_f64", 1 << 24, 24);
}

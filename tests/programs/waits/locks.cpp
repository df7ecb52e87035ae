// Native locks for scenes.py. ctypes calls these with the GIL (PyDLL) or without it (CDLL).
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>

#include <cstdio>
#include <ctime>
#include <mutex>

using Callback = void (*)();

static pthread_mutex_t accounts = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t journal = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static std::mutex cache;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;
static pthread_once_t setup = PTHREAD_ONCE_INIT;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;
static pthread_mutex_t work_guard = PTHREAD_MUTEX_INITIALIZER;
static Callback initializer;

extern "C" {

void with_accounts(Callback then) {
  pthread_mutex_lock(&accounts);  // takes accounts
  then();
  pthread_mutex_unlock(&accounts);
}

void with_journal(Callback then) {
  pthread_mutex_lock(&journal);  // takes journal
  then();
  pthread_mutex_unlock(&journal);
}

void with_cache(Callback then) {
  std::lock_guard<std::mutex> guard(cache);
  then();
}

void with_accounts_for_an_hour(Callback then) {
  timespec limit = {time(nullptr) + 3600, 0};
  pthread_mutex_timedlock(&accounts, &limit);
  then();
  pthread_mutex_unlock(&accounts);
}

void reading(Callback then) {
  pthread_rwlock_rdlock(&table);
  then();
  pthread_rwlock_unlock(&table);
}

void writing(Callback then) {
  pthread_rwlock_wrlock(&table);
  then();
  pthread_rwlock_unlock(&table);
}

void once(Callback then) {
  initializer = then;
  pthread_once(&setup, [] { initializer(); });
  initializer = nullptr;
}

int with_static(Callback then) {
  static int value = (then(), 1);
  return value;
}

void with_loader(Callback then) {
  dl_iterate_phdr([](dl_phdr_info *, size_t, void *f) { return ((Callback)f)(), 1; }, (void *)then);
}

void with_stream(Callback then) {
  flockfile(stderr);
  then();
  funlockfile(stderr);
}

void leak_accounts() { pthread_mutex_lock(&accounts); }

void await_work() {
  pthread_mutex_lock(&work_guard);
  for (;;) pthread_cond_wait(&work, &work_guard);
}

void join_thread_running(Callback body) {
  pthread_t thread;
  pthread_create(&thread, nullptr, [](void *f) -> void * { return ((Callback)f)(), nullptr; }, (void *)body);
  pthread_join(thread, nullptr);
}

void contend() {
  for (volatile long turns = 0;; turns = turns + 1) {
    pthread_mutex_lock(&accounts);
    pthread_mutex_lock(&journal);
    timespec moment = {0, 100000};
    nanosleep(&moment, nullptr);
    pthread_mutex_unlock(&journal);
    pthread_mutex_unlock(&accounts);
  }
}

pthread_mutex_t *new_mutex(int shared, int robust, int inheriting) {
  void *page = mmap(nullptr, 4096, PROT_READ | PROT_WRITE,
                    MAP_ANONYMOUS | (shared ? MAP_SHARED : MAP_PRIVATE), -1, 0);
  pthread_mutexattr_t kind;
  pthread_mutexattr_init(&kind);
  pthread_mutexattr_setpshared(&kind, shared);
  pthread_mutexattr_setrobust(&kind, robust);
  pthread_mutexattr_setprotocol(&kind, inheriting);
  pthread_mutex_init((pthread_mutex_t *)page, &kind);
  return (pthread_mutex_t *)page;
}
}

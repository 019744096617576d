/* Preloaded into hhy, it makes one of its file operations fail, or kills the process there.
 *
 * FAULT_AT is the operation's number, and FAULT_KILLS chooses SIGKILL over EIO. It works on system calls,
 * through seccomp, because much of hhy makes them without the C library. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#if defined(__x86_64__)
static const int ARGUMENT_REGISTERS[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8};
#define ARGUMENT(state, n) ((state)->gregs[ARGUMENT_REGISTERS[n]])
#define RESULT(state) ((state)->gregs[REG_RAX])
#define OLDER_CALLS SYS_open, SYS_mkdir, SYS_rename, SYS_unlink, SYS_rmdir, SYS_chmod, SYS_link, SYS_access,
#else
#define ARGUMENT(state, n) ((state)->regs[n])
#define RESULT(state) ((state)->regs[0])
#define OLDER_CALLS
#endif

static const int FILE_CALLS[] = {
    OLDER_CALLS SYS_openat, SYS_read, SYS_pread64, SYS_write, SYS_writev, SYS_fsync, SYS_fdatasync,
    SYS_renameat, SYS_renameat2, SYS_linkat, SYS_unlinkat, SYS_mkdirat, SYS_fchmod, SYS_fchmodat,
    SYS_ftruncate, SYS_flock, SYS_getdents64, SYS_utimensat, SYS_faccessat,
};
enum { CALL_COUNT = sizeof FILE_CALLS / sizeof *FILE_CALLS };
/* As a sixth argument, which none of these calls has, it lets a call through the filter. */
enum { PASS = 0x5a17c0de };

static long remaining;
static int kills;

static long pass(long call, long a, long b, long c, long d, long e) {
    long result = syscall(call, a, b, c, d, e, (long)PASS);
    return result < 0 ? -errno : result;
}

static void on_call(int signal, siginfo_t *info, void *context) {
    (void)signal;
    mcontext_t *state = &((ucontext_t *)context)->uc_mcontext;
    int saved_errno = errno, call = info->si_syscall;
    int is_output = (call == SYS_write || call == SYS_writev) && ARGUMENT(state, 0) <= STDERR_FILENO;
    if (!is_output && --remaining == 0) {
        static const char NOTE[] = "fault injected\n";
        pass(SYS_write, STDERR_FILENO, (long)NOTE, sizeof NOTE - 1, 0, 0);
        if (kills) raise(SIGKILL);
        RESULT(state) = -EIO;
    } else {
        RESULT(state) = pass(call, ARGUMENT(state, 0), ARGUMENT(state, 1), ARGUMENT(state, 2),
                             ARGUMENT(state, 3), ARGUMENT(state, 4));
    }
    errno = saved_errno;
}

__attribute__((constructor)) static void install(void) {
    remaining = atol(getenv("FAULT_AT"));
    kills = getenv("FAULT_KILLS") != NULL;
    struct sock_filter rules[CALL_COUNT + 5] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[5])),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PASS, CALL_COUNT + 1, 0),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALL_COUNT + 3] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP),
    };
    for (int i = 0; i < CALL_COUNT; i++)
        rules[3 + i] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, FILE_CALLS[i], CALL_COUNT - i, 0);
    struct sock_fprog filter = {CALL_COUNT + 5, rules};
    struct sigaction action = {.sa_sigaction = on_call, .sa_flags = SA_SIGINFO | SA_NODEFER};
    if (sigaction(SIGSYS, &action, NULL) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}

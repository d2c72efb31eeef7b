// A stand-in for APFS: a FUSE file system that keeps each name's letter case, and ignores it in lookups.
// Usage: caseless BACKING_FOLDER MOUNT_POINT [FUSE options]. It folds ASCII only.
#define _GNU_SOURCE
#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fuse.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

typedef char Path[2 * PATH_MAX];
typedef struct fuse_file_info *File;
static int checked(int result) { return result < 0 ? -errno : result; }

// Spells each name on the way as the backing folder, which is the working directory, stores it.
static char *stored(const char *path, Path out) {
  struct stat stats;
  snprintf(out, sizeof(Path), ".%s", path);
  if (lstat(out, &stats) == 0) return out;
  for (char *slash = out + 1, *next; slash; slash = next) {
    if ((next = strchr(slash + 1, '/'))) *next = 0;
    if (lstat(out, &stats) != 0) {
      *slash = 0;
      DIR *folder = opendir(out);
      for (struct dirent *entry; folder && (entry = readdir(folder));)
        if (strcasecmp(entry->d_name, slash + 1) == 0) strcpy(slash + 1, entry->d_name);
      if (folder) closedir(folder);
      *slash = '/';
    }
    if (next) *next = '/';
  }
  return out;
}
#define AT(path) stored(path, (Path){0})

static void *on_init(struct fuse_conn_info *connection, struct fuse_config *config) {
  // The kernel takes two spellings for two files, so it must remember nothing about either.
  config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
  config->use_ino = config->hard_remove = config->nullpath_ok = 1;
  if (chdir(fuse_get_context()->private_data) != 0) _exit(1);
  return NULL;
}

static int on_rename(const char *from, const char *to, unsigned flags) {
  char *source = AT(from), *target = AT(to);
  // Onto itself, it takes the new spelling. Onto another file, it keeps that one's.
  if (strcmp(source, target) == 0) strcpy(strrchr(target, '/'), strrchr(to, '/'));
  return checked(renameat2(AT_FDCWD, source, AT_FDCWD, target, flags));
}

static int on_readdir(const char *path, void *list, fuse_fill_dir_t add, off_t at, File file, enum fuse_readdir_flags _) {
  DIR *folder = fdopendir(openat(file->fh, ".", O_DIRECTORY));
  if (!folder) return -errno;
  for (struct dirent *entry; (entry = readdir(folder));)
    add(list, entry->d_name, &(struct stat){.st_ino = entry->d_ino, .st_mode = DTTOIF(entry->d_type)}, 0, 0);
  return closedir(folder);
}

static int on_readlink(const char *path, char *target, size_t size) {
  int length = checked(readlink(AT(path), target, size - 1));
  return length < 0 ? length : (target[length] = 0);
}

static int on_create(const char *path, mode_t mode, File file) {
  int descriptor = checked(open(AT(path), file->flags, mode));
  file->fh = descriptor;
  return descriptor < 0 ? descriptor : 0;
}

static int on_open(const char *path, File file) { return on_create(path, 0, file); }
static int on_release(const char *path, File file) { return checked(close(file->fh)); }
static int on_read(const char *p, char *bytes, size_t n, off_t at, File f) { return checked(pread(f->fh, bytes, n, at)); }
static int on_write(const char *p, const char *bytes, size_t n, off_t at, File f) { return checked(pwrite(f->fh, bytes, n, at)); }
static int on_getattr(const char *p, struct stat *s, File f) { return checked(f ? fstat(f->fh, s) : lstat(AT(p), s)); }
static int on_chmod(const char *p, mode_t mode, File f) { return checked(f ? fchmod(f->fh, mode) : chmod(AT(p), mode)); }
static int on_chown(const char *p, uid_t u, gid_t g, File f) { return checked(f ? fchown(f->fh, u, g) : lchown(AT(p), u, g)); }
static int on_truncate(const char *p, off_t n, File f) { return checked(f ? ftruncate(f->fh, n) : truncate(AT(p), n)); }
static int on_mknod(const char *path, mode_t mode, dev_t device) { return checked(mknod(AT(path), mode, device)); }
static int on_mkdir(const char *path, mode_t mode) { return checked(mkdir(AT(path), mode)); }
static int on_unlink(const char *path) { return checked(unlink(AT(path))); }
static int on_rmdir(const char *path) { return checked(rmdir(AT(path))); }
static int on_symlink(const char *target, const char *path) { return checked(symlink(target, AT(path))); }
static int on_link(const char *from, const char *to) { return checked(link(AT(from), AT(to))); }
static int on_statfs(const char *path, struct statvfs *stats) { return checked(statvfs(".", stats)); }
static int on_utimens(const char *path, const struct timespec times[2], File file) {
  return checked(file ? futimens(file->fh, times) : utimensat(AT_FDCWD, AT(path), times, AT_SYMLINK_NOFOLLOW));
}

static const struct fuse_operations operations = {
    .init = on_init,       .getattr = on_getattr, .readlink = on_readlink, .mknod = on_mknod,
    .mkdir = on_mkdir,     .unlink = on_unlink,   .rmdir = on_rmdir,       .symlink = on_symlink,
    .rename = on_rename,   .link = on_link,       .chmod = on_chmod,       .chown = on_chown,
    .open = on_open,       .create = on_create,   .release = on_release,   .truncate = on_truncate,
    .read = on_read,       .write = on_write,     .statfs = on_statfs,     .utimens = on_utimens,
    .opendir = on_open,    .readdir = on_readdir, .releasedir = on_release,
};

int main(int count, char **words) {
  if (count < 3) return 2;
  umask(0);
  return fuse_main(count - 1, words + 1, &operations, words[1]);
}

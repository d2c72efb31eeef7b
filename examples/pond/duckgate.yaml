deny_paths: [".env*"]
allowed_tools:
  - name: fs_read
    paths: ["src/**", "tests/**"]
  - name: fs_write
    paths: ["src/**"]
    max_files: 5
  - name: shell_exec
    allowed_commands: [npm test]

deny_paths: [".env*"]
allowed_tools:
  - name: fs_read
    paths: ["src/**", "tests/**", package.json]
  - name: fs_write
    paths: ["src/**"]
    max_files: 5
  - name: fs_write
    paths: [package.json]
    ask: always
  - name: shell_exec
    allowed_commands: [npm test]

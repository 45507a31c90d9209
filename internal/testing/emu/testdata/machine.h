// The machine: palette 1, with the faults of the hardware.

static PER_THREAD struct {
  int configured, rows[TILES], colsb[TILES];
  uint8_t data[TILES][MAX_ROWS * MAX_COLSB];
} amx;

static void load_config(const uint8_t *cfg) {
  memset(&amx, 0, sizeof amx);
  if (cfg[0] == 0) return;
  if (cfg[0] != 1) fault("#GP ldtilecfg: palette %d", cfg[0]);
  for (int i = 1; i < 64; i++)
    if (cfg[i] && (i < 16 || (i >= 32 && i < 48) || i >= 56)) fault("#GP ldtilecfg: byte %d is not zero", i);
  for (int t = 0; t < TILES; t++) {
    int rows = cfg[48 + t], colsb = cfg[16 + 2 * t] | cfg[17 + 2 * t] << 8;
    if (rows > MAX_ROWS || colsb > MAX_COLSB || !rows != !colsb) fault("#GP ldtilecfg: tmm%d is %dx%d", t, rows, colsb);
    amx.rows[t] = rows, amx.colsb[t] = colsb;
  }
  amx.configured = 1;
}

static void store_config(uint8_t *cfg) {
  memset(cfg, 0, 64);
  cfg[0] = amx.configured;
  for (int t = 0; t < TILES; t++) cfg[16 + 2 * t] = amx.colsb[t], cfg[48 + t] = amx.rows[t];
}

static void need_tile(const char *op, int t) {
  if (!amx.configured) fault("#UD %s: no config is loaded", op);
  if (t >= TILES || !amx.rows[t]) fault("#UD %s: tmm%d is not configured", op, t);
  if (amx.colsb[t] % 4 && strcmp(op, "tilezero")) fault("#UD %s: tmm%d has colsb %d", op, t, amx.colsb[t]);
}

static void machine_dot(enum dot kind, int c, int a, int b) {
  need_tile("dot", c), need_tile("dot", a), need_tile("dot", b);
  if (c == a || c == b || a == b) fault("#UD dot: operands tmm%d, tmm%d, tmm%d are not distinct", c, a, b);
  if (amx.rows[c] != amx.rows[a] || amx.colsb[c] != amx.colsb[b] || amx.colsb[a] / 4 != amx.rows[b])
    fault("#UD dot: %dx%d += %dx%d * %dx%d", amx.rows[c], amx.colsb[c], amx.rows[a], amx.colsb[a], amx.rows[b], amx.colsb[b]);
  count.dots++, TIME(dot, c, a, b);
  dot(kind, amx.data[c], MAX_COLSB, amx.data[a], MAX_COLSB, amx.data[b], MAX_COLSB, amx.rows[c], amx.colsb[c], amx.colsb[a]);
}

// execute runs the instruction at p, and returns the address of the next. The general registers are in the order of their encodings.
static const uint8_t *execute(const uint8_t *p, const long regs[16]) {
  if (p[0] != 0xc4 || (p[1] & 31) != 2) fault("illegal instruction");
  int ext_x = ~p[1] >> 3 & 8, ext_b = ~p[1] >> 2 & 8, vvvv = ~p[2] >> 3 & 15, prefix = p[2] & 3, opcode = p[3];
  int mod = p[4] >> 6, reg = p[4] >> 3 & 7, rm = p[4] & 7;
  p += 5;
  uint8_t *base = 0;
  long index = 0;
  if (mod != 3) {
    int has_sib = rm == 4, sib = has_sib ? *p++ : 0, base_reg = has_sib ? sib & 7 : rm;
    int no_base = mod == 0 && base_reg == 5, index_reg = (sib >> 3 & 7) | ext_x;
    int32_t disp = 0;
    if (mod == 1) disp = (int8_t)*p++;
    else if (mod == 2 || no_base) memcpy(&disp, p, 4), p += 4;
    if (has_sib && index_reg != 4) index = regs[index_reg] << (sib >> 6);
    base = (uint8_t *)(no_base ? (has_sib ? 0 : (long)p) : regs[base_reg | ext_b]) + disp;
  }

  if (opcode == 0x49 && prefix == 0 && mod != 3) count.configs++, TIME(drain, CONFIG_LATENCY), load_config(base + index);
  else if (opcode == 0x49 && prefix == 1) count.config_reads++, TIME(drain, STORE_CONFIG_LATENCY), store_config(base + index);
  else if (opcode == 0x49 && prefix == 0) count.releases++, TIME(drain, RELEASE_LATENCY), memset(&amx, 0, sizeof amx);
  else if (opcode == 0x49 && prefix == 3) need_tile("tilezero", reg), count.zeros++, TIME(zero, reg), memset(amx.data[reg], 0, sizeof amx.data[0]);
  else if (opcode == 0x4b && prefix == 2) {
    need_tile("tilestored", reg), count.stores++, TIME(store, reg, base);
    copy_rows(base, index, amx.data[reg], MAX_COLSB, amx.rows[reg], amx.colsb[reg]);
  } else if (opcode == 0x4b) {
    need_tile("tileloadd", reg), count.loads++, TIME(load, reg, base);
    copy_rows(amx.data[reg], MAX_COLSB, base, index, amx.rows[reg], amx.colsb[reg]);
  } else if (opcode == 0x5e) machine_dot(prefix, reg, rm, vvvv);
  else if (opcode == 0x5c) machine_dot(prefix == 2 ? DOT_BF16 : DOT_FP16, reg, rm, vvvv);
  else fault("AMX opcode %#x is not emulated", opcode);
  return p;
}

// A ud2 before an AMX instruction brings it here even on a CPU that has AMX.
static void on_sigill(int signal, siginfo_t *info, void *context) {
  static const int order[16] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  greg_t *saved = ((ucontext_t *)context)->uc_mcontext.gregs;
  long regs[16];
  for (int i = 0; i < 16; i++) regs[i] = saved[order[i]];
  const uint8_t *p = (const uint8_t *)saved[REG_RIP];
  if (p[0] == 0x0f && p[1] == 0x0b) p += 2;
  saved[REG_RIP] = (greg_t)execute(p, regs);
}

__attribute__((constructor)) static void catch_sigill(void) {
  if (!native_start) sigaction(SIGILL, &(struct sigaction){.sa_sigaction = on_sigill, .sa_flags = SA_SIGINFO}, 0);
}

/* The OpenMP 5.2 runtime interface. Every compiler has this header, and the bundled set does not. */
#ifndef HEADERLINT_OMP_H
#define HEADERLINT_OMP_H

typedef __SIZE_TYPE__ __omp_size;
typedef __INTPTR_TYPE__ omp_intptr_t;
typedef __UINTPTR_TYPE__ omp_uintptr_t;

typedef struct omp_lock_t { void *__state; } omp_lock_t;
typedef struct omp_nest_lock_t { void *__state[2]; } omp_nest_lock_t;
typedef struct omp_depend_t { void *__state[2]; } omp_depend_t;
typedef void *omp_interop_t;

typedef enum omp_sched_t {
  omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto,
  omp_sched_monotonic = 0x80000000u
} omp_sched_t;

typedef enum omp_proc_bind_t {
  omp_proc_bind_false, omp_proc_bind_true, omp_proc_bind_primary, omp_proc_bind_master = 2,
  omp_proc_bind_close, omp_proc_bind_spread
} omp_proc_bind_t;

typedef enum omp_sync_hint_t {
  omp_sync_hint_none = 0, omp_sync_hint_uncontended = 1, omp_sync_hint_contended = 2,
  omp_sync_hint_nonspeculative = 4, omp_sync_hint_speculative = 8,
  omp_lock_hint_none = 0, omp_lock_hint_uncontended = 1, omp_lock_hint_contended = 2,
  omp_lock_hint_nonspeculative = 4, omp_lock_hint_speculative = 8
} omp_sync_hint_t, omp_lock_hint_t;

typedef enum omp_pause_resource_t { omp_pause_soft = 1, omp_pause_hard } omp_pause_resource_t;
typedef enum omp_event_handle_t { __omp_event_widest = __UINTPTR_MAX__ } omp_event_handle_t;

typedef enum omp_memspace_handle_t {
  omp_default_mem_space, omp_large_cap_mem_space, omp_const_mem_space, omp_high_bw_mem_space,
  omp_low_lat_mem_space, __omp_memspace_widest = __UINTPTR_MAX__
} omp_memspace_handle_t;

typedef enum omp_allocator_handle_t {
  omp_null_allocator, omp_default_mem_alloc, omp_large_cap_mem_alloc, omp_const_mem_alloc,
  omp_high_bw_mem_alloc, omp_low_lat_mem_alloc, omp_cgroup_mem_alloc, omp_pteam_mem_alloc,
  omp_thread_mem_alloc, __omp_allocator_widest = __UINTPTR_MAX__
} omp_allocator_handle_t;

typedef enum omp_alloctrait_key_t {
  omp_atk_sync_hint = 1, omp_atk_alignment, omp_atk_access, omp_atk_pool_size, omp_atk_fallback,
  omp_atk_fb_data, omp_atk_pinned, omp_atk_partition
} omp_alloctrait_key_t;

typedef enum omp_alloctrait_value_t {
  omp_atv_false, omp_atv_true, omp_atv_contended = 3, omp_atv_uncontended, omp_atv_serialized,
  omp_atv_sequential = 5, omp_atv_private, omp_atv_all, omp_atv_thread, omp_atv_pteam,
  omp_atv_cgroup, omp_atv_default_mem_fb, omp_atv_null_fb, omp_atv_abort_fb, omp_atv_allocator_fb,
  omp_atv_environment, omp_atv_nearest, omp_atv_blocked, omp_atv_interleaved,
  omp_atv_default = __UINTPTR_MAX__
} omp_alloctrait_value_t;

typedef struct omp_alloctrait_t { omp_alloctrait_key_t key; omp_uintptr_t value; } omp_alloctrait_t;

#ifdef __cplusplus
#define __OMP_OR_NULL = omp_null_allocator
extern "C" {
#else
#define __OMP_OR_NULL
#endif

int omp_get_active_level(void), omp_get_cancellation(void), omp_get_default_device(void),
    omp_get_device_num(void), omp_get_dynamic(void), omp_get_initial_device(void),
    omp_get_level(void), omp_get_max_active_levels(void), omp_get_max_task_priority(void),
    omp_get_max_teams(void), omp_get_max_threads(void), omp_get_nested(void),
    omp_get_num_devices(void), omp_get_num_places(void), omp_get_num_procs(void),
    omp_get_num_teams(void), omp_get_num_threads(void), omp_get_partition_num_places(void),
    omp_get_place_num(void), omp_get_supported_active_levels(void), omp_get_team_num(void),
    omp_get_teams_thread_limit(void), omp_get_thread_limit(void), omp_get_thread_num(void),
    omp_in_explicit_task(void), omp_in_final(void), omp_in_parallel(void),
    omp_is_initial_device(void);
int omp_get_ancestor_thread_num(int), omp_get_place_num_procs(int), omp_get_team_size(int);
void omp_display_env(int), omp_set_default_device(int), omp_set_dynamic(int),
    omp_set_max_active_levels(int), omp_set_nested(int), omp_set_num_teams(int),
    omp_set_num_threads(int), omp_set_teams_thread_limit(int);
double omp_get_wtick(void), omp_get_wtime(void);

void omp_set_schedule(omp_sched_t, int), omp_get_schedule(omp_sched_t *, int *);
omp_proc_bind_t omp_get_proc_bind(void);
void omp_get_place_proc_ids(int, int *), omp_get_partition_place_nums(int *);
void omp_set_affinity_format(const char *), omp_display_affinity(const char *);
__omp_size omp_get_affinity_format(char *, __omp_size),
    omp_capture_affinity(char *, __omp_size, const char *);
int omp_pause_resource(omp_pause_resource_t, int), omp_pause_resource_all(omp_pause_resource_t);
void omp_fulfill_event(omp_event_handle_t);

void omp_init_lock(omp_lock_t *), omp_init_lock_with_hint(omp_lock_t *, omp_sync_hint_t),
    omp_destroy_lock(omp_lock_t *), omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);
void omp_init_nest_lock(omp_nest_lock_t *),
    omp_init_nest_lock_with_hint(omp_nest_lock_t *, omp_sync_hint_t),
    omp_destroy_nest_lock(omp_nest_lock_t *), omp_set_nest_lock(omp_nest_lock_t *),
    omp_unset_nest_lock(omp_nest_lock_t *);
int omp_test_lock(omp_lock_t *), omp_test_nest_lock(omp_nest_lock_t *);

void *omp_target_alloc(__omp_size, int), *omp_get_mapped_ptr(const void *, int);
void omp_target_free(void *, int);
int omp_target_is_present(const void *, int),
    omp_target_is_accessible(const void *, __omp_size, int),
    omp_target_associate_ptr(const void *, const void *, __omp_size, __omp_size, int),
    omp_target_disassociate_ptr(const void *, int),
    omp_target_memcpy(void *, const void *, __omp_size, __omp_size, __omp_size, int, int),
    omp_target_memcpy_async(void *, const void *, __omp_size, __omp_size, __omp_size, int, int, int,
                            omp_depend_t *),
    omp_target_memcpy_rect(void *, const void *, __omp_size, int, const __omp_size *,
                           const __omp_size *, const __omp_size *, const __omp_size *,
                           const __omp_size *, int, int),
    omp_target_memcpy_rect_async(void *, const void *, __omp_size, int, const __omp_size *,
                                 const __omp_size *, const __omp_size *, const __omp_size *,
                                 const __omp_size *, int, int, int, omp_depend_t *);

omp_allocator_handle_t omp_init_allocator(omp_memspace_handle_t, int, const omp_alloctrait_t[]),
    omp_get_default_allocator(void);
void omp_destroy_allocator(omp_allocator_handle_t),
    omp_set_default_allocator(omp_allocator_handle_t),
    omp_free(void *, omp_allocator_handle_t __OMP_OR_NULL);
void *omp_alloc(__omp_size, omp_allocator_handle_t __OMP_OR_NULL),
    *omp_aligned_alloc(__omp_size, __omp_size, omp_allocator_handle_t __OMP_OR_NULL),
    *omp_calloc(__omp_size, __omp_size, omp_allocator_handle_t __OMP_OR_NULL),
    *omp_aligned_calloc(__omp_size, __omp_size, __omp_size, omp_allocator_handle_t __OMP_OR_NULL),
    *omp_realloc(void *, __omp_size, omp_allocator_handle_t __OMP_OR_NULL,
                 omp_allocator_handle_t __OMP_OR_NULL);

#ifdef __cplusplus
}
#endif
#undef __OMP_OR_NULL
#endif

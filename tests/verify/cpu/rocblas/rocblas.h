typedef int rocblas_status, rocblas_handle;
enum { rocblas_status_success, rocblas_operation_none };

#define rocblas_status_to_string(status) "rocblas_status_internal_error"
#define rocblas_create_handle(handle) (*(handle) = 0)
#define rocblas_destroy_handle(handle) rocblas_status_success
rocblas_status rocblas_sscal(rocblas_handle handle, int count, const float *factor, float *values, int step);
rocblas_status rocblas_sgemm(rocblas_handle handle, int turn_left, int turn_right, int rows, int columns, int inner,
                             const float *alpha, const float *left, int left_step, const float *right, int right_step,
                             const float *beta, float *result, int result_step);
rocblas_status rocblas_dgemm(rocblas_handle handle, int turn_left, int turn_right, int rows, int columns, int inner,
                             const double *alpha, const double *left, int left_step, const double *right,
                             int right_step, const double *beta, double *result, int result_step);

(* Lemmas for the words of Training.v. Coq checks them, so a referee need not read this.

   Their premises compute, for a given number of weights, to statements about that many real variables. *)

From Coq Require Import Reals List Lra Lia.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions Rules Training.
Open Scope R_scope.

Fixpoint for_lists n (P : list R -> Prop) : Prop :=
  match n with O => P nil | S k => forall x : R, for_lists k (fun rest => P (x :: rest)) end.
Definition for_each n (P : nat -> Prop) := all_of (map P (seq 0 n)).
Definition tabulated n (f : nat -> R) := map f (seq 0 n).

Lemma at_list {n} : forall {P}, for_lists n P -> forall p, length p = n -> P p.
Proof. induction n; intros P H [| x p] L; try discriminate; [exact H | apply (IHn _ (H x)); now injection L]. Qed.

Lemma all_of_map {A} (P : A -> Prop) l : all_of (map P l) <-> forall a, In a l -> P a.
Proof. induction l; simpl; [tauto | rewrite IHl]. split; [intros [] ? [<- |] | ]; auto. Qed.

Lemma each_iff n P : for_each n P <-> forall j, (j < n)%nat -> P j.
Proof. unfold for_each. rewrite all_of_map. split; intros H j J; apply H; rewrite in_seq in *; lia. Qed.

Definition at_each {n P} := proj1 (each_iff n P).

Lemma tabulated_length n f : length (tabulated n f) = n.
Proof. unfold tabulated. now rewrite map_length, seq_length. Qed.

Lemma tabulated_item n f j : (j < n)%nat -> item (tabulated n f) j = f j.
Proof.
  intros. unfold item. rewrite (nth_indep _ 0 (f O)) by now rewrite tabulated_length.
  unfold tabulated. now rewrite map_nth, seq_nth.
Qed.

Lemma item_beyond p j : (length p <= j)%nat -> item p j = 0.
Proof. apply nth_overflow. Qed.

Lemma same_items n p q : length p = n -> length q = n -> (forall j, (j < n)%nat -> item p j = item q j) -> p = q.
Proof. intros <- L H. now apply (nth_ext _ _ 0 0). Qed.

(* M, equation by equation. *)

Definition well_formed T :=
  for_lists (weight_count T) (fun p =>
    map (fun row => length (outputs T p (fst row))) (data T) = map (fun row => length (snd row)) (data T)).
Definition in_m T p := allowed T p /\ all_of (map (fun pair => fst pair = snd pair) (on_data T p)).

Lemma pairwise_equal (u v : list R) : length u = length v -> (forall e, In e (combine u v) -> fst e = snd e) <-> u = v.
Proof.
  revert v. induction u; intros [| b v] L; try discriminate; simpl; [tauto |]. injection L as L. split.
  - intros H. f_equal; [apply (H (a, b)) | apply IHu]; auto.
  - intros [= -> E] e [<- | I]; trivial. now apply (proj2 (IHu v L)).
Qed.

Lemma in_m_iff {T} : well_formed T -> forall p, interpolant T p <-> length p = weight_count T /\ in_m T p.
Proof.
  intros W p. split; intros (L & A & H); repeat split; trivial; pose proof (ext_in_map (at_list W p L)) as S.
  - apply all_of_map. intros e ([x y] & I & J)%in_flat_map. revert e J. apply pairwise_equal; [apply (S _ I) | auto].
  - intros x y I. apply pairwise_equal; [apply (S _ I) |]. intros e J. rewrite all_of_map in H.
    apply H, in_flat_map. now exists (x, y).
Qed.

Theorem on_interpolants T (P : list R -> Prop) :
  well_formed T -> for_lists (weight_count T) (fun p => in_m T p -> P p) -> forall p, interpolant T p -> P p.
Proof. intros W H p [L I]%(in_m_iff W). now apply (at_list H). Qed.

(* Formulas in the weights are continuous. *)

Inductive formula := Weight (j : nat) | Fixed (c : R) | Unary (f : function) (a : formula)
  | Sum (a b : formula) | Difference (a b : formula) | Product (a b : formula) | Quotient (a b : formula).

Fixpoint computed p e :=
  match e with
  | Weight j => item p j | Fixed c => c | Unary f a => value_of f (computed p a)
  | Sum a b => computed p a + computed p b | Difference a b => computed p a - computed p b
  | Product a b => computed p a * computed p b | Quotient a b => computed p a / computed p b
  end.

Definition need f x := match f with Relu | Sqrt => nil | _ => demand f x end.

Fixpoint needs p e : list Prop :=
  match e with
  | Weight _ | Fixed _ => nil | Unary f a => needs p a ++ need f (computed p a)
  | Sum a b | Difference a b | Product a b => needs p a ++ needs p b
  | Quotient a b => needs p a ++ needs p b ++ (computed p b <> 0) :: nil
  end.

Definition values (es : list formula) p := map (computed p) es.
Definition all_needs (es : list formula) p := all_of (flat_map (needs p) es).

Lemma unary_continuous f (x : R) : all_of (need f x) -> continuous (value_of f) x.
Proof.
  assert (K : all_of (demand f x) -> continuous (value_of f) x).
  { intros D. apply (ex_derive_continuous (value_of f)). eexists. now apply slope_of_correct. }
  destruct f; try exact K; intros _; [| apply continuous_sqrt].
  apply continuity_pt_filterlim. unfold value_of, relu. reg.
Qed.

Section Limits.
  Context {I : Type} (F : (I -> Prop) -> Prop) {FF : Filter F} (u : I -> list R) (p : list R).
  Hypothesis items : forall j, filterlim (fun k => item (u k) j) F (locally (item p j)).

  Lemma computed_limit e : all_of (needs p e) -> filterlim (fun k => computed (u k) e) F (locally (computed p e)).
  Proof.
    induction e as [j | c | f a A | a A b B | a A b B | a A b B | a A b B]; simpl; intros N;
      try (apply all_of_app in N as [N1 N]; specialize (A N1)).
    - apply items.
    - apply filterlim_const.
    - exact (filterlim_comp _ _ _ _ _ _ _ _ A (unary_continuous _ _ N)).
    - exact (filterlim_comp_2 _ _ _ A (B N) (filterlim_plus _ _)).
    - exact (filterlim_comp_2 _ _ _ A (filterlim_comp _ _ _ _ _ _ _ _ (B N) (filterlim_opp _)) (filterlim_plus _ _)).
    - exact (filterlim_comp_2 _ _ _ A (B N) (filterlim_mult _ _)).
    - apply all_of_app in N as [N2%B [N _]].
      exact (filterlim_comp_2 _ _ _ A (filterlim_comp _ _ _ _ _ _ _ _ N2 (continuous_Rinv _ N)) (filterlim_mult _ _)).
  Qed.

  Lemma values_limit es j :
    all_needs es p -> filterlim (fun k => item (values es (u k)) j) F (locally (item (values es p) j)).
  Proof.
    revert j. induction es as [| e es E]; intros j N; [destruct j; apply filterlim_const |].
    apply all_of_app in N as [N1 N2]. destruct j; [now apply computed_limit | now apply E].
  Qed.
End Limits.

(* M is the image of a convex set. A face is a list of coefficients, and then a constant. *)

Fixpoint affine (face : list R) (x : nat -> R) :=
  match face with nil => 0 | d :: nil => d | c :: rest => c * x O + affine rest (fun j => x (S j)) end.
Definition within_faces faces p := all_of (map (fun face => 0 < affine face (item p)) faces).

Lemma affine_between face t : forall x y z, (forall j, z j = (1 - t) * x j + t * y j) ->
  affine face z = (1 - t) * affine face x + t * affine face y.
Proof.
  induction face as [| c [| d face] A]; intros x y z H; try (simpl; ring).
  change (affine (c :: d :: face) ?x) with (c * x O + affine (d :: face) (fun j => x (S j))).
  rewrite H, (A _ _ _ (fun j => H (S j))). ring.
Qed.

Theorem by_chart T faces chart point (n := weight_count T) :
  well_formed T -> length chart = n -> length point = n -> within_faces faces point ->
  for_lists n (fun p => within_faces faces p -> all_needs chart p /\ in_m T (values chart p)) ->
  for_lists n (fun p => in_m T p -> within_faces faces p /\ for_each n (fun j => item (values chart p) j = item p j)) ->
  (exists p, interpolant T p) /\ path_connected (interpolant T).
Proof.
  intros W Lc Lp Dp Into Onto.
  assert (Lv : forall p, length (values chart p) = n) by (intros; unfold values; now rewrite map_length).
  assert (M : forall p, length p = n -> within_faces faces p -> interpolant T (values chart p)).
  { intros p L D. apply (in_m_iff W). split; [apply Lv | now apply (at_list Into)]. }
  split; [exists (values chart point); auto |]. intros p q [L1 P]%(in_m_iff W) [L2 Q]%(in_m_iff W).
  destruct (at_list Onto p L1 P) as [D1 F1], (at_list Onto q L2 Q) as [D2 F2].
  pose (line t := tabulated n (fun j => (1 - t) * item p j + t * item q j)).
  assert (Ll : forall t, length (line t) = n) by (intros; apply tabulated_length).
  assert (E : forall t j, item (line t) j = (1 - t) * item p j + t * item q j).
  { intros. destruct (le_lt_dec n j); [| unfold line; now rewrite tabulated_item].
    rewrite !item_beyond by (rewrite ?Ll; lia). ring. }
  exists (fun t => values chart (line t)). split; [| split].
  - replace (line 0) with p; apply (same_items n); trivial; [apply (at_each F1) | intros; rewrite E; ring].
  - replace (line 1) with q; apply (same_items n); trivial; [apply (at_each F2) | intros; rewrite E; ring].
  - intros t B. assert (D : within_faces faces (line t)).
    { unfold within_faces in *. rewrite all_of_map in *. intros face I. rewrite (affine_between _ _ _ _ _ (E t)).
      specialize (D1 _ I). specialize (D2 _ I). destruct (Req_dec t 0); nra. }
    split; auto. intros j. apply (values_limit (locally t) line); [| now apply (at_list Into)].
    intros i. apply (continuous_ext (fun s : R => (1 - s) * item p i + s * item q i) (fun s => item (line s) i)).
    + intros. now rewrite E.
    + apply (ex_derive_continuous (fun s : R => (1 - s) * item p i + s * item q i)). now auto_derive.
Qed.

(* The rows of the Jacobian are independent. *)

Lemma total_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> total n f = total n g.
Proof. induction n; intros H; simpl; [| rewrite IHn, H]; auto. Qed.

Lemma total_unit n f i : total n (fun k => (if Nat.eq_dec k i then 1 else 0) * f k) = if lt_dec i n then f i else 0.
Proof. induction n; simpl total; rewrite ?IHn; repeat destruct lt_dec; try destruct Nat.eq_dec; subst; try lia; ring. Qed.

Theorem by_factors T (J : list R -> list (list R)) (n := weight_count T) (m := equation_count T) :
  well_formed T -> for_lists n (fun p => length (errors T p) = m) ->
  for_lists n (fun p => for_each m (fun i => for_each n (fun j =>
    is_derive (fun t => item (errors T (with_item p j t)) i) (item p j) (entry (J p) i j)))) ->
  for_lists n (fun p => for_lists m (fun c => in_m T p ->
    for_each n (fun j => total m (fun i => item c i * entry (J p) i j) = 0) -> for_each m (fun i => item c i = 0))) ->
  forall p, interpolant T p -> regular T p.
Proof.
  intros W Lm D Free p [L P]%(in_m_iff W). exists (J p). unfold is_jacobian. rewrite (at_list Lm p L), L. split.
  { intros i I. apply (at_each (at_each (at_list D p L) i I)). }
  exists (fun k => k). repeat split; trivial.
  - intros c Z i I. rewrite <- (tabulated_item m c i I). revert i I.
    apply each_iff, (at_list (at_list Free p L)); [apply tabulated_length | exact P |].
    apply each_iff. intros j K. rewrite <- (Z j K). apply total_ext. intros. now rewrite tabulated_item.
  - intros i I. exists (fun k => if Nat.eq_dec k i then 1 else 0). intros. rewrite total_unit. now destruct lt_dec.
Qed.

(* Runs. *)

Definition is_gradient T (g : list formula) :=
  for_lists (weight_count T) (fun p => for_each (weight_count T) (fun j =>
    is_derive (fun t => squared_loss T (with_item p j t)) (item p j) (item (values g p) j))).
Definition moved n g eta p := tabulated n (fun j => item p j - eta * item (values g p) j).

Lemma gradient_exists T g : is_gradient T g -> has_gradient T.
Proof. intros G p L j J. rewrite L in J. eexists. apply (at_each (at_list G p L) j J). Qed.

Lemma run_length T eta start k : length (run T eta start k) = length start.
Proof. induction k; trivial. simpl. unfold descent_step. now rewrite map_length, seq_length. Qed.

Lemma run_next {T g} eta {start} : is_gradient T g -> length start = weight_count T ->
  forall k, run T eta start (S k) = moved (weight_count T) g eta (run T eta start k).
Proof.
  intros G L k. rewrite <- (run_length T eta start k) in L. simpl. unfold descent_step. rewrite L.
  apply map_ext_in. intros j [_ J]%in_seq. do 2 f_equal. apply is_derive_unique, (at_each (at_list G _ L) j J).
Qed.

Theorem by_steps T g eta (n := weight_count T) :
  well_formed T -> is_gradient T g -> for_lists n (fun p => in_m T (moved n g eta p) -> in_m T p) ->
  forall start, length start = n -> forall k, interpolant T (run T eta start k) -> interpolant T start.
Proof.
  intros W G Back start L k. induction k; trivial. rewrite (run_next eta G L). intros [_ P]%(in_m_iff W).
  rewrite <- (run_length T eta start k) in L. apply IHk, (in_m_iff W). split; trivial. now apply (at_list Back).
Qed.

(* x + phi and phi fall, and are bounded below. *)
Lemma finite_length (x phi : nat -> R) :
  (forall k, 0 <= phi k /\ x (S k) - x k <= phi k - phi (S k) /\ x k - x (S k) <= phi k - phi (S k)) ->
  ex_finite_lim_seq x.
Proof.
  intros H. assert (B : forall k, x O - phi O <= x k - phi k) by (induction k; [| specialize (H k)]; lra).
  destruct (ex_finite_lim_seq_decr phi 0) as [a A]; try (intros k; specialize (H k); lra).
  destruct (ex_finite_lim_seq_decr (fun k => x k + phi k) (x O - phi O)) as [b C];
    try (intros k; specialize (H k); specialize (B k); lra).
  exists (b - a). apply (is_lim_seq_ext (fun k => x k + phi k - phi k)); [intros; ring | now apply is_lim_seq_minus'].
Qed.

Theorem by_potentials T g (potentials : list R -> list R) eta (n := weight_count T) :
  well_formed T -> is_gradient T g -> for_lists n (all_needs g) -> 0 < eta ->
  for_lists n (fun p => for_each n (fun j =>
    let fall := item (potentials p) j - item (potentials (moved n g eta p)) j in
    0 <= item (potentials p) j /\ 0 <= fall + eta * item (values g p) j /\ 0 <= fall - eta * item (values g p) j)) ->
  for_lists n (fun p => for_each n (fun j => item (values g p) j = 0) -> in_m T p) ->
  forall start, length start = n -> exists limit, converges_to (run T eta start) limit /\ interpolant T limit.
Proof.
  intros W G N Eta Falls Still start L. pose proof (run_next eta G L) as Next. fold n in Next.
  assert (Lu : forall k, length (run T eta start k) = n) by (intros; now rewrite run_length).
  set (u := run T eta start) in *. clearbody u.
  assert (Step : forall j k, (j < n)%nat -> item (u (S k)) j = item (u k) j - eta * item (values g (u k)) j).
  { intros. rewrite Next. unfold moved. now rewrite tabulated_item. }
  pose (limit := tabulated n (fun j => real (Lim_seq (fun k => item (u k) j)))).
  assert (Ll : length limit = n) by apply tabulated_length.
  assert (C : forall j, is_lim_seq (fun k => item (u k) j) (item limit j)).
  { intros j. destruct (le_lt_dec n j) as [J | J].
    - rewrite item_beyond by lia. apply (is_lim_seq_ext (fun _ => 0)); [| apply is_lim_seq_const].
      intros. now rewrite item_beyond by now rewrite Lu.
    - unfold limit. rewrite tabulated_item by trivial.
      apply Lim_seq_correct', (finite_length _ (fun k => item (potentials (u k)) j)). intros k.
      pose proof (at_each (at_list Falls _ (Lu k)) j J) as F. cbv beta zeta in F. rewrite <- Next in F.
      rewrite (Step j k J). lra. }
  exists limit. split; [split; trivial; congruence |]. apply (in_m_iff W). split; trivial.
  apply (at_list Still _ Ll), each_iff. intros j J.
  assert (S : is_lim_seq (fun k => item (values g (u k)) j) (item (values g limit) j)).
  { exact (values_limit eventually u limit C g j (at_list N _ Ll)). }
  pose proof (is_lim_seq_minus' _ _ _ _ (C j) (is_lim_seq_mult' _ _ _ _ (is_lim_seq_const eta) S)) as A.
  apply (is_lim_seq_ext _ (fun k => item (u (Datatypes.S k)) j)) in A; [| intros; now rewrite Step].
  apply (is_lim_seq_incr_1 (fun k => item (u k) j)), is_lim_seq_unique in A.
  rewrite (is_lim_seq_unique _ _ (C j)) in A. injection A. nra.
Qed.

Ltac distinct_data :=
  split; cbn -[In];
  [ repeat (apply NoDup_cons; [intros H; repeat (destruct H as [H | H]; [injection H; lra |]); exact H |]); constructor
  | repeat (apply List.Forall_cons; [cbn; lra |]); constructor ].
